import * as v from 'valibot';
import { isObject } from '../../core/records';
import { usableFixes } from '../dependencies/fixes';
import { nameKey } from '../dependencies/names';
import { advisoryId, detail, isText, listOf, parseAs, type ReportFormat, text, texts } from './format';
import { ecosystemOf, type Package } from './packages';

const AffectedSchema = v.object({
  package: detail(v.object({ name: text })),
  ranges: listOf(v.object({ type: text, events: listOf(v.object({ fixed: text })) })),
});

const VulnerabilitySchema = v.object({
  id: advisoryId,
  aliases: texts,
  upstream: texts,
  summary: text,
  details: text,
  affected: detail(v.array(AffectedSchema)),
  database_specific: detail(v.object({ severity: text })),
});

const ResultSchema = v.object({
  source: v.object({ path: text, type: text }),
  packages: listOf(
    v.object({
      package: v.object({ name: text, version: text, ecosystem: text }),
      vulnerabilities: listOf(VulnerabilitySchema),
    }),
  ),
});

const DocumentSchema = v.object({ results: listOf(ResultSchema), image_metadata: v.optional(v.unknown()) });

function fixesFor(
  { name = '', version, ecosystem }: Package,
  affected: v.InferOutput<typeof AffectedSchema>[] = [],
): string[] {
  const keyOf = (each = name): string => nameKey(ecosystem ?? null, each);
  const fixes = affected
    .filter((entry) => keyOf(entry.package?.name) === keyOf())
    .flatMap(({ ranges }) => ranges.filter(({ type }) => type !== 'GIT'))
    .flatMap(({ events }) => events.map(({ fixed }) => fixed).filter(isText));
  // An advisory has the fixes of older release lines too. A system package's versions can't be ordered here.
  return ecosystem ? usableFixes(ecosystem, version ?? null, fixes) : fixes;
}

export const osvScanner: ReportFormat = {
  recognises(document) {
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
      findings: results.flatMap(({ source, packages }) =>
        packages.flatMap(({ package: { name, version, ecosystem }, vulnerabilities }) =>
          vulnerabilities.map((found) => ({
            scanner: 'osv-scanner',
            ids: [found.id, ...found.aliases, ...found.upstream],
            name,
            version,
            ecosystem: ecosystemOf(ecosystem),
            fixedVersions: fixesFor({ name, version, ecosystem: ecosystemOf(ecosystem) }, found.affected),
            target: source.path,
            targetIsSbom: source.type === 'sbom',
            image: imageMetadata ? 'image' : undefined,
            severity: found.database_specific?.severity,
            title: found.summary,
            description: found.details,
            url: `https://osv.dev/vulnerability/${found.id}`,
          })),
        ),
      ),
    };
  },
};
