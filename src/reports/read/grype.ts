import * as v from 'valibot';
import {
  advisoryId,
  detail,
  reportList,
  parseAs,
  type ReportedFinding,
  type ReportFormat,
  splitVersions,
  text,
  texts,
} from './format';
import { reportedEcosystem, packageOfPurl } from '../../ecosystems/purl';
import { preferredCvss, score } from './scores';
import { findEcosystem } from '../../ecosystems';
import { isObject } from '../../base/validate';

const ratings = detail(
  v.array(v.object({ version: text, vector: text, metrics: detail(v.object({ baseScore: score })) })),
);

const MatchSchema = v.object({
  vulnerability: v.object({
    id: advisoryId,
    dataSource: text,
    severity: text,
    cvss: ratings,
    description: text,
    fix: detail(v.object({ versions: texts })),
    fixedInVersion: text,
  }),
  relatedVulnerabilities: reportList(v.object({ id: advisoryId, description: text, cvss: ratings })),
  artifact: v.object({
    name: text,
    version: text,
    type: text,
    purl: text,
    locations: reportList(v.object({ path: text })),
  }),
  appliedIgnoreRules: detail(v.array(v.object({ reason: text }))),
});

const DocumentSchema = v.object({
  matches: reportList(MatchSchema),
  ignoredMatches: reportList(MatchSchema),
  source: detail(v.object({ type: text, target: detail(v.object({ userInput: text })) })),
});

function cvssIn(cvss: v.InferOutput<typeof ratings>): number | undefined {
  return preferredCvss(cvss?.map((rating) => ({ ...rating, score: rating.metrics?.baseScore })));
}

function toFinding(
  { vulnerability, relatedVulnerabilities, artifact }: v.InferOutput<typeof MatchSchema>,
  image: string | undefined,
  suppressed?: string,
): ReportedFinding {
  const ecosystem = reportedEcosystem(artifact.type ?? /^pkg:(\w+)/.exec(artifact.purl ?? '')?.[1]);
  return {
    scanner: 'grype',
    ids: [vulnerability.id, ...relatedVulnerabilities.map(({ id }) => id)],
    // Only the package URL has a Maven artifact's group.
    name:
      (findEcosystem(ecosystem)?.names.groupSeparator && packageOfPurl(artifact.purl)?.name) ?? artifact.name,
    version: artifact.version,
    purl: artifact.purl,
    ecosystem,
    fixedVersions: vulnerability.fix?.versions ?? splitVersions(vulnerability.fixedInVersion),
    // The further locations are supporting evidence, such as a package's copyright file.
    target: artifact.locations[0]?.path,
    image,
    severity: vulnerability.severity,
    cvss: cvssIn(vulnerability.cvss) ?? cvssIn(relatedVulnerabilities.flatMap(({ cvss = [] }) => cvss)),
    description: vulnerability.description ?? relatedVulnerabilities[0]?.description,
    url: vulnerability.dataSource,
    suppressed,
  };
}

export const grypeReport: ReportFormat = {
  recognizes(document) {
    if (!isObject(document) || !('matches' in document)) {
      return false;
    }
    const { matches, descriptor } = document;
    return (
      isObject(descriptor) ||
      (Array.isArray(matches) &&
        (matches.length === 0 || (isObject(matches[0]) && 'vulnerability' in matches[0])))
    );
  },

  read(document) {
    const { matches, ignoredMatches, source } = parseAs(DocumentSchema, document, 'Grype');
    const image = source?.type === 'image' ? (source.target?.userInput ?? 'image') : undefined;
    return {
      findings: [
        ...matches.map((match) => toFinding(match, image)),
        ...ignoredMatches.map((match) =>
          toFinding(match, image, match.appliedIgnoreRules?.[0]?.reason ?? 'ignored'),
        ),
      ],
    };
  },
};
