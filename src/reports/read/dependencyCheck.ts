import * as v from 'valibot';
import {
  advisoryId,
  detail,
  reportList,
  parseAs,
  type ReportedFinding,
  type ReportFormat,
  text,
} from './format';
import { packageOfPurl } from '../../ecosystems/purl';
import { preferredCvss, score } from './scores';
import { isObject } from '../../base/validate';

const VulnerabilitySchema = v.object({
  name: advisoryId,
  severity: text,
  description: text,
  notes: text,
  cvssv2: detail(v.object({ score })),
  cvssv3: detail(v.object({ baseScore: score })),
  cvssv4: detail(v.object({ baseScore: score })),
});

const DependencySchema = v.object({
  fileName: text,
  filePath: text,
  packages: reportList(v.object({ id: text })),
  vulnerabilities: reportList(VulnerabilitySchema),
  suppressedVulnerabilities: reportList(VulnerabilitySchema),
});

const DocumentSchema = v.object({
  scanInfo: detail(
    v.object({
      analysisExceptions: reportList(v.object({ exception: detail(v.object({ message: text })) })),
    }),
  ),
  dependencies: reportList(DependencySchema),
});

function readDependency(dependency: v.InferOutput<typeof DependencySchema>): ReportedFinding[] {
  const affected = packageOfPurl(dependency.packages[0]?.id) ?? { name: dependency.fileName };
  const toFinding = (
    found: v.InferOutput<typeof VulnerabilitySchema>,
    suppressed?: string,
  ): ReportedFinding => ({
    scanner: 'dependency-check',
    ids: [found.name],
    ...affected,
    // A lockfile's package follows its path as a query.
    target: dependency.filePath?.split('?')[0],
    severity: found.severity,
    cvss: preferredCvss([
      { version: '2', score: found.cvssv2?.score },
      { version: '3', score: found.cvssv3?.baseScore },
      { version: '4', score: found.cvssv4?.baseScore },
    ]),
    description: found.description,
    suppressed,
  });
  return [
    ...dependency.vulnerabilities.map((found) => toFinding(found)),
    ...dependency.suppressedVulnerabilities.map((found) => toFinding(found, found.notes ?? 'suppressed')),
  ];
}

/** The JSON report of OWASP Dependency-Check. */
export const dependencyCheckReport: ReportFormat = {
  recognizes: (document) => isObject(document) && 'reportSchema' in document && 'dependencies' in document,

  read(document) {
    const { scanInfo, dependencies } = parseAs(DocumentSchema, document, 'Dependency-Check');
    return {
      findings: dependencies.flatMap(readDependency),
      failed: scanInfo?.analysisExceptions.map(({ exception }) => exception?.message ?? 'an analyzer'),
    };
  },
};
