import { escapeMarkdown } from '../../../core/escape';
import { idsOf, type RatedFinding } from '../../../core/findings';
import { VERDICT_LABELS } from '../../../core/verdict';
import {
  count,
  formatNumber,
  formatScore,
  joinParts,
  opening,
  truncate,
  verdictLine,
  verdictText,
} from '../../../core/wording';
import { commonFix } from '../../../intel/commonFix';
import { fixedVersionOf } from '../../../intel/findings/merge';
import { type Group, type Grouping, stateOf } from './arrange';

/** A longer label would push the reason for the row's rank out of a side bar of the default width. */
const ROOMY_LABEL = 26;
const MAX_FIELD = 200;

export interface Words {
  readonly label: string;
  readonly description: string;
}

/** "lodash 4.17.4 → 4.17.21". The installed version is the first to go when room is short. */
function upgrade(name: string, version: string | null, fix: string | null | undefined): string {
  const full = [name, version, fix && `→ ${fix}`].filter(Boolean).join(' ');
  return fix && full.length > ROOMY_LABEL ? `${name} → ${fix}` : full;
}

function fixStatus({ finding, origin, fixedVersions }: RatedFinding): string | false {
  if (finding.has_fix) {
    return fixedVersions.length === 0 && 'fix available';
  }
  return (finding.has_fix === false || origin === 'project') && 'no fix known';
}

/** What to change, then why it ranks here. It leaves out what the row's group says already. */
export function findingWords(rated: RatedFinding, grouping?: Grouping): Words {
  const { finding, assessment, version, suppressed, stale } = rated;
  const [id] = idsOf(rated);
  const [name, fix, state] = [finding.affected_package, fixedVersionOf(rated), stateOf(rated)];
  const label =
    name && !(grouping === 'package' && id)
      ? upgrade(name, version, fix)
      : (!name && finding.title) || upgrade(id ?? finding.finding_id, null, fix);
  const verdict = verdictText(assessment);
  const isPlainVerdict = verdict === VERDICT_LABELS[assessment.verdict];
  const description = joinParts(
    stale && 'stale',
    !['open', 'no state'].includes(state) && state,
    !isPlainVerdict && verdict,
    formatScore(assessment.score),
    id && !label.includes(id) && id,
    isPlainVerdict && grouping !== 'verdict' && verdict,
    fixStatus(rated),
    grouping !== 'asset' && finding.asset_display_name,
    grouping !== 'file' && finding.affected_file_path,
    suppressed,
  );
  return { label, description };
}

export function groupWords({ name, worst, findings, verdicts }: Group, grouping: Grouping): Words {
  if (grouping === 'verdict') {
    return { label: name, description: formatNumber(findings.length) };
  }
  const { exploited, likely } = verdicts;
  const isPackage = grouping === 'package' && worst.finding.affected_package;
  const fix = isPackage ? commonFix(findings) : undefined;
  const unfixed = fix ? findings.filter(({ fixedVersions }) => fixedVersions.length === 0).length : 0;
  return {
    label: isPackage ? upgrade(name, worst.version, fix) : name,
    description: joinParts(
      exploited ? `${formatNumber(exploited)} exploited` : null,
      likely ? `${formatNumber(likely)} likely` : null,
      count(findings.length, 'finding'),
      unfixed > 0 && `${formatNumber(unfixed)} with no fix known`,
      grouping === 'file' && name !== 'No file' && !worst.file && 'no local file',
    ),
  };
}

/** What is known of the finding itself, apart from its CVEs. */
export function findingMarkdown(rated: RatedFinding): string {
  const { finding, assessment, version, file, line, scanners, suppressed, stale } = rated;
  const fix = fixedVersionOf(rated);
  const name = [finding.affected_package, version].filter(Boolean).join(' ');
  const place = finding.affected_file_path;
  const text = (value: string | false | null | undefined): string | false =>
    value ? escapeMarkdown(truncate(value, MAX_FIELD)) : false;
  const subject = name || finding.title || idsOf(rated)[0] || finding.finding_id;
  const lines = [
    [fix ? `fixed in ${fix}` : fixStatus(rated), verdictLine(assessment)],
    [name && finding.title],
    [!fix && finding.remediation && opening(finding.remediation)],
    [
      finding.asset_display_name,
      place && (file ? `${place}${line ? `:${line}` : ''}` : `${place} (no local file)`),
    ],
    [
      finding.vendor_issue_id,
      finding.severity && `${finding.severity} severity`,
      finding.state,
      `found by ${scanners.join(', ')}`,
    ],
    [suppressed && `Suppressed: ${suppressed}`],
    [stale && `Stale: ${stale}`],
  ].map((parts) => joinParts(...parts.map(text)));
  return [joinParts(`**${text(subject) || 'Finding'}**`, lines[0]), ...lines.slice(1)]
    .filter(Boolean)
    .join('\n\n');
}
