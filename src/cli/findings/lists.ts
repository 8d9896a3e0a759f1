import type { RatedFinding } from '../../core/findings';
import { formatScore, truncate, verdictText } from '../../core/wording';
import { fixedVersionOf } from '../../intel/findings/merge';
import { printJson, printTable } from '../output';

/** Comparing versions is slow, and a long list has the same few again and again. */
function fixFinder(): typeof fixedVersionOf {
  const fixes = new Map<string, string | null>();
  return (finding) => {
    const key = [finding.ecosystem, finding.version, ...finding.fixedVersions].join(' ');
    const fix = fixes.get(key) ?? fixedVersionOf(finding);
    fixes.set(key, fix);
    return fix;
  };
}

export async function printFindingsTable(findings: readonly RatedFinding[]): Promise<void> {
  if (findings.length === 0) {
    return;
  }
  const fixOf = fixFinder();
  const rows = findings.map((rated) => {
    const { finding, assessment, version, file, line, stale } = rated;
    const path = finding.affected_file_path;
    return [
      verdictText(assessment),
      truncate(finding.vendor_issue_id ?? '-', 40),
      formatScore(assessment.score),
      assessment.cvss?.score.toFixed(1) ?? '-',
      truncate(finding.affected_package ?? '-', 60),
      truncate(version ?? '-', 30),
      truncate(fixOf(rated) ?? '-', 30),
      path
        ? `${path}${line ? `:${line}` : ''}${file ? '' : ' (no local file)'}${stale ? ' (stale)' : ''}`
        : '-',
    ];
  });
  await printTable(['VERDICT', 'ID', 'SCORE', 'CVSS', 'PACKAGE', 'VERSION', 'FIXED IN', 'FILE'], rows);
}

export async function printFindingsJson(findings: readonly RatedFinding[]): Promise<void> {
  const fixOf = fixFinder();
  for (const rated of findings) {
    const { finding, assessment, scanners, aliases, version, line, stale } = rated;
    await printJson({
      verdict: assessment.verdict,
      exploitation_checked: assessment.exploitationChecked,
      scanners,
      aliases,
      version,
      fixed_version: fixOf(rated),
      line,
      stale,
      // Members that are added after a spread make a long list several times slower.
      ...finding,
      scores: assessment.score ? { [assessment.score.model]: assessment.score.score } : {},
    });
  }
}
