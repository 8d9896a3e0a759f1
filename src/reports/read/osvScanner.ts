import * as v from 'valibot';
import { advisoryUrl, type OsvAdvisory } from '../../model/advisory';
import { OsvRecordSchema } from '../../model/osvRecord';
import { isObject } from '../../model/records';
import { fixesOf, systemFixesOf } from '../../advisories/affected';
import { identitiesOf } from './bulletins';
import { detail, listOf, parseAs, type ReportedFinding, type ReportFormat, text, texts } from './format';
import { ecosystemOf } from './packages';
import { score } from './scores';

const PackageSchema = v.object({
  package: v.object({ name: text, version: text, ecosystem: text }),
  vulnerabilities: listOf(OsvRecordSchema),
  groups: detail(v.array(v.object({ ids: texts, max_severity: score }))),
});

const ResultSchema = v.object({
  source: v.object({ path: text, type: text }),
  packages: listOf(PackageSchema),
});

const DocumentSchema = v.object({ results: listOf(ResultSchema), image_metadata: v.optional(v.unknown()) });

type ScannedPackage = v.InferOutput<typeof PackageSchema>;

function fixesFor(advisory: OsvAdvisory, scanned: ScannedPackage['package']): string[] {
  const used = { name: scanned.name ?? '', version: scanned.version ?? null };
  const ecosystem = ecosystemOf(scanned.ecosystem);
  return ecosystem
    ? fixesOf(advisory, { ...used, ecosystem })
    : systemFixesOf(advisory, { ...used, ecosystem: scanned.ecosystem ?? '' });
}

function findingsOf({ package: scanned, vulnerabilities, groups }: ScannedPackage): ReportedFinding[] {
  return vulnerabilities.flatMap((found) => {
    const details = {
      scanner: 'osv-scanner',
      name: scanned.name,
      version: scanned.version,
      ecosystem: ecosystemOf(scanned.ecosystem),
      fixedVersions: fixesFor(found, scanned),
      severity: found.severity ?? undefined,
      cvss: found.cvss?.score ?? groups?.find(({ ids }) => ids.includes(found.id))?.max_severity,
      informational: found.informational ?? undefined,
      title: found.summary ?? undefined,
      description: found.details ?? undefined,
      url: advisoryUrl(found.id),
    };
    return identitiesOf(found).map((identity) => ({ ...details, ...identity }));
  });
}

export const osvScanner: ReportFormat = {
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
        packages.flatMap(findingsOf).map((found) => ({
          ...found,
          target: source.path,
          targetIsSbom: source.type === 'sbom',
          image: imageMetadata ? 'image' : undefined,
        })),
      ),
    };
  },
};
