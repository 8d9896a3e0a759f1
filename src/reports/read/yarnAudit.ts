import * as v from 'valibot';
import { LensError } from '../../base/errors';
import {
  failedScan,
  isNonEmptyText,
  parseAs,
  type ReportedFinding,
  type ReportFormat,
  text,
  texts,
} from './format';
import {
  advisoryNumber,
  findingsOfAdvisory,
  fixesAfter,
  FullAdvisorySchema,
  idsOfAdvisory,
} from './npmAdvisory';
import { isObject } from '../../base/validate';

const ClassicLineSchema = v.object({ type: v.string(), data: v.optional(v.unknown()) });

const BerryLineSchema = v.object({
  value: v.string(),
  children: v.object({
    ID: advisoryNumber,
    Issue: text,
    URL: text,
    Severity: text,
    'Vulnerable Versions': text,
    'Tree Versions': texts,
  }),
});

/** A file of one line is a JSON document too. */
function auditLines(document: unknown): unknown[] {
  return Array.isArray(document) ? document : [document];
}

function isClassic(line: unknown): boolean {
  return (
    isObject(line) && 'data' in line && isNonEmptyText(line.type) && /^(audit[A-Z]|error$)/.test(line.type)
  );
}

function isBerry(line: unknown): boolean {
  return isObject(line) && isObject(line.children) && 'Vulnerable Versions' in line.children;
}

function readClassic(document: unknown[]): ReportedFinding[] {
  const lines = parseAs(v.array(ClassicLineSchema), document, 'Yarn audit');
  const failure = lines.find(({ type }) => type === 'error');
  if (failure) {
    throw failedScan(isNonEmptyText(failure.data) ? failure.data : 'Yarn gave no reason');
  }
  if (!lines.some(({ type }) => type === 'auditSummary')) {
    throw new LensError(
      'bad-input',
      "The file is cut off: Yarn's closing summary is missing. Run the audit again.",
    );
  }
  return lines
    .filter(({ type }) => type === 'auditAdvisory')
    .map(({ data }) => parseAs(v.object({ advisory: FullAdvisorySchema }), data, 'Yarn audit'))
    .flatMap(({ advisory }) => findingsOfAdvisory(advisory, 'yarn-audit'));
}

function readBerry(document: unknown[]): ReportedFinding[] {
  return parseAs(v.array(BerryLineSchema), document, 'Yarn audit')
    .filter(({ children }) => !String(children.ID).endsWith('(deprecation)'))
    .flatMap(({ value: name, children: advisory }) => {
      const { 'Tree Versions': versions, 'Vulnerable Versions': affectedRange } = advisory;
      return (versions.length > 0 ? versions : [undefined]).map((version) => ({
        scanner: 'yarn-audit',
        ids: idsOfAdvisory(advisory.ID, advisory.URL),
        name,
        version,
        ecosystem: 'npm',
        affectedRange,
        fixedVersions: fixesAfter(affectedRange),
        severity: advisory.Severity,
        title: advisory.Issue,
        url: advisory.URL,
      }));
    });
}

/** The JSON Lines of Yarn 1 and of Yarn 4. */
export const yarnAudit: ReportFormat = {
  recognizes: (document) => auditLines(document).some((line) => isClassic(line) || isBerry(line)),

  read(document) {
    const lines = auditLines(document);
    return { findings: lines.some(isBerry) ? readBerry(lines) : readClassic(lines) };
  },
};
