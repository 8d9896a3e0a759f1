import { displayId, type RatedFinding } from '../../model/findings';
import { advisoryTitle, ownSeverity } from '../../model/findingTitle';
import { describeVerdictReason, formatScore, truncate, verdictText } from '../../model/wording';
import { displayPath, printTable } from '../output';
import { toWireFinding } from '../../wire/finding';
import { toUsageMembers } from '../../model/codeUsage';

export async function printFindingsTable(findings: readonly RatedFinding[]): Promise<void> {
  if (findings.length === 0) {
    return;
  }
  const rows = findings.map((rated) => {
    const { assessment, version, file, line, stale } = rated;
    const path = rated.displayPath;
    return [
      verdictText(assessment),
      truncate(displayId(rated), 40),
      formatScore(assessment.score),
      assessment.cvss?.score.toFixed(1) ?? ownSeverity(rated) ?? '-',
      truncate(rated.packageName ?? '-', 60),
      truncate(version ?? '-', 30),
      truncate(rated.fixedVersion ?? '-', 30),
      path
        ? `${path}${line ? `:${line}` : ''}${file ? '' : ' (no local file)'}${stale ? ' (stale)' : ''}`
        : '-',
      truncate(advisoryTitle(rated), 80),
    ];
  });
  const header = ['VERDICT', 'ID', 'SCORE', 'CVSS', 'PACKAGE', 'VERSION', 'FIXED IN', 'FILE'];
  await printTable([...header, 'SUMMARY'], rows);
}

function jsonDetails({ ecosystem, usage, assessment }: RatedFinding): object {
  return {
    ecosystem,
    direct: usage.direct,
    dev: usage.dev,
    cvss: assessment.cvss?.score ?? null,
    path: usage.path,
  };
}

/** @param withDetails Adds the members that only `check` has. */
export function toJsonRow(rated: RatedFinding, withDetails: boolean): object {
  const { assessment, scanners, aliases, version, line, stale } = rated;
  return {
    verdict: assessment.verdict,
    verdict_reason: assessment.reason ? describeVerdictReason(assessment.reason) : null,
    exploitation_checked: assessment.exploitationChecked,
    scanners,
    aliases,
    version,
    fixed_version: rated.fixedVersion,
    line,
    stale,
    ...toWireFinding(rated),
    ...(withDetails && jsonDetails(rated)),
    ...((withDetails || rated.codeUsage) && toUsageMembers(rated.codeUsage, displayPath)),
    scores: assessment.score ? { [assessment.score.model]: assessment.score.score } : {},
  };
}
