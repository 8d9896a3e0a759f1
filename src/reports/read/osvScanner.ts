import * as v from 'valibot';
import { advisoryUrl, type OsvAdvisory } from '../../model/advisory';
import { OsvRecordSchema } from '../../model/osvRecord';
import { listAdvisoryFixes, listSystemFixes } from '../../advisories/affected';
import { advisoryIdentities } from './bulletins';
import { detail, reportList, parseAs, type ReportedFinding, type ReportFormat, text, texts } from './format';
import { reportedEcosystem } from '../../ecosystems/purl';
import { score } from './scores';
import { isObject } from '../../base/validate';

const PackageSchema = v.object({
  package: v.object({ name: text, version: text, ecosystem: text }),
  vulnerabilities: reportList(OsvRecordSchema),
  groups: detail(v.array(v.object({ ids: texts, max_severity: score }))),
});

const ResultSchema = v.object({
  source: v.object({ path: text, type: text }),
  packages: reportList(PackageSchema),
});

const DocumentSchema = v.object({
  results: reportList(ResultSchema),
  image_metadata: v.optional(v.unknown()),
});

type ScannedPackage = v.InferOutput<typeof PackageSchema>;

function fixesFor(advisory: OsvAdvisory, scanned: ScannedPackage['package']): string[] {
  const used = { name: scanned.name ?? '', version: scanned.version ?? null };
  const ecosystem = reportedEcosystem(scanned.ecosystem);
  return ecosystem
    ? listAdvisoryFixes(advisory, { ...used, ecosystem })
    : listSystemFixes(advisory, { ...used, ecosystem: scanned.ecosystem ?? '' });
}

function readScannedPackage({
  package: scanned,
  vulnerabilities,
  groups,
}: ScannedPackage): ReportedFinding[] {
  return vulnerabilities.flatMap((found) => {
    const details = {
      scanner: 'osv-scanner',
      name: scanned.name,
      version: scanned.version,
      ecosystem: reportedEcosystem(scanned.ecosystem),
      fixedVersions: fixesFor(found, scanned),
      severity: found.severity ?? undefined,
      cvss: found.cvss?.score ?? groups?.find(({ ids }) => ids.includes(found.id))?.max_severity,
      informational: found.informational ?? undefined,
      title: found.summary ?? undefined,
      description: found.details ?? undefined,
      url: advisoryUrl(found.id),
    };
    return advisoryIdentities(found).map((identity) => ({ ...details, ...identity }));
  });
}

export const osvScannerReport: ReportFormat = {
  recognizes(document) {
    if (!isObject(document) || !('results' in document)) {
      return false;
    }
    const { results } = document;
    // Many tools write an empty `results`. Their other members tell them apart.
    return Array.isArray(results) && results.length > 0
      ? results.some((result) => isObject(result) && 'source' in result && 'packages' in result)
      : Object.keys(document).every((key) =>
          /^(results|experimental_\w+|image_metadata|license_summary)$/.test(key),
        );
  },

  read(document) {
    const { results, image_metadata: imageMetadata } = parseAs(DocumentSchema, document, 'OSV-Scanner');
    return {
      scanned: results.flatMap(({ source }) => source.path ?? []),
      findings: results.flatMap(({ source, packages }) =>
        packages.flatMap(readScannedPackage).map((found) => ({
          ...found,
          target: source.path,
          targetIsSbom: source.type === 'sbom',
          image: imageMetadata ? 'image' : undefined,
        })),
      ),
    };
  },
};
