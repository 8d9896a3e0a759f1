import * as v from 'valibot';
import { parseAs, type ReportedFinding, type ReportFormat, text } from './format';
import {
  advisoryCvss,
  advisoryNumber,
  findingsOfAdvisory,
  fixesAfter,
  FullAdvisorySchema,
  idsOfAdvisory,
} from './npmAdvisory';
import { isObject } from '../../base/validate';

/** Read as a list, since a schema for records drops the packages named `constructor` and `prototype`. */
function valueList<T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> {
  return v.pipe(
    v.custom<Record<string, unknown>>(isObject),
    v.transform((members) => Object.values(members)),
    v.array(item),
  );
}

const ViaSchema = v.object({
  source: advisoryNumber,
  name: text,
  title: text,
  url: text,
  severity: text,
  cvss: v.optional(advisoryCvss),
  range: text,
});

const PackageSchema = v.object({ name: text, range: text, via: v.array(v.union([v.string(), ViaSchema])) });

const Npm7Schema = v.object({ vulnerabilities: valueList(PackageSchema) });

const Npm6Schema = v.object({ advisories: valueList(FullAdvisorySchema) });

/** `*` says that every version in the registry is affected. If each advisory has a fix, the fixes are not there. */
function hasUnreleasedFixes({ range, via }: v.InferOutput<typeof PackageSchema>): boolean {
  return (
    range === '*' && via.every((cause) => typeof cause !== 'string' && fixesAfter(cause.range).length > 0)
  );
}

function readNpm7(document: unknown): ReportedFinding[] {
  return parseAs(Npm7Schema, document, 'npm audit').vulnerabilities.flatMap((entry) => {
    const isUnreleased = hasUnreleasedFixes(entry);
    return (
      entry.via
        // A string names a dependency through which this package is affected, and which has its own entry.
        .filter((cause) => typeof cause !== 'string')
        .map((advisory) => ({
          scanner: 'npm-audit',
          ids: idsOfAdvisory(advisory.source, advisory.url),
          name: advisory.name ?? entry.name,
          ecosystem: 'npm',
          affectedRange: advisory.range,
          fixedVersions: isUnreleased ? [] : fixesAfter(advisory.range),
          severity: advisory.severity,
          cvss: advisory.cvss,
          title: advisory.title,
          url: advisory.url,
        }))
    );
  });
}

/** Composer's audit has `advisories` too, as a list for each package. */
function areNpmAdvisories(advisories: unknown): boolean {
  const [first] = isObject(advisories) ? Object.values(advisories) : [null];
  return first === undefined || (isObject(first) && ('module_name' in first || 'findings' in first));
}

/** npm 7 and later, and the outline of npm 6 that pnpm and Yarn 2 and 3 write too. */
export const npmAudit: ReportFormat = {
  recognizes: (document) =>
    isObject(document) && ('auditReportVersion' in document || areNpmAdvisories(document.advisories)),

  read: (document) => ({
    findings:
      isObject(document) && 'auditReportVersion' in document
        ? readNpm7(document)
        : parseAs(Npm6Schema, document, 'npm audit').advisories.flatMap((advisory) =>
            findingsOfAdvisory(advisory, 'npm-audit'),
          ),
  }),
};
