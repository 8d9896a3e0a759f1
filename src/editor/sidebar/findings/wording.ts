import { findFixStatus } from '../../../model/fixStatus';
import { escapeMarkdown } from '../../../base/escape';
import { findingIds, type RatedFinding, UNCOUNTED } from '../../../model/findings';
import { findingTitle, ownSeverity, ownSummary, shortName } from '../../../model/findingTitle';
import { describeUsage } from '../../../model/usage';
import {
  count,
  formatCvss,
  formatNumber,
  joinParts,
  truncate,
  verdictText,
  verdictCaveats,
} from '../../../model/wording';
import { isAtLeast } from '../../../model/verdict';
import { hasFix } from '../../../ecosystems/fixedVersions';
import { headlineVersion } from '../../../ecosystems/targetVersion';
import type { RowPage } from '../row';
import { type Arrangement, type FindingGroup, type Grouping, stateLabel } from './arrange';
import { POLICY_FILE_NAME } from '../../../model/policy';
import { CODE_USAGE_LABELS, describeCodeUsage } from '../../../model/codeUsage';

/** A longer label would push the reason for the row's rank out of a side bar of the default width. */
const MAX_FULL_LABEL = 26;
const MAX_FIELD = 200;

export interface RowText {
  readonly label: string;
  readonly description: string;
}

/** "lodash 4.17.4 → 4.17.21". A Maven group is left out, and so is the installed version when room is short. */
function upgrade(fullName: string, version: string | null, fix: string | null | undefined): string {
  const name = shortName(fullName);
  const full = [name, version, fix && `→ ${fix}`].filter(Boolean).join(' ');
  return fix && full.length > MAX_FULL_LABEL ? `${name} → ${fix}` : full;
}

/** @param findings Those of one package. */
function packageTarget(findings: readonly RatedFinding[]): string | undefined {
  const fixes = findings.map(({ fixedVersions, assessment }) => ({
    fixes: fixedVersions,
    isUrgent: isAtLeast(assessment.verdict, 'likely'),
  }));
  return findings[0] && headlineVersion(findings[0].ecosystem, findings[0].version, fixes);
}

/** Every row of a package names the same version, unless that does not fix it. The tooltip has its own. */
function rowTarget(rated: RatedFinding, onSamePackage: readonly RatedFinding[]): string | null {
  const { ecosystem, fixedVersion, fixedVersions } = rated;
  const target = fixedVersion && packageTarget(onSamePackage);
  return target && hasFix(ecosystem, target, fixedVersions) ? target : fixedVersion;
}

function fixStatus(rated: RatedFinding): string | false {
  if (rated.hasFix) {
    return rated.fixedVersions.length === 0 && 'fix available';
  }
  return (rated.hasFix === false || rated.origin === 'project') && 'no fix known';
}

function unusualState(rated: RatedFinding): string | false {
  return stateLabel(rated) !== 'open' && (rated.state ?? false);
}

/** An advisory with no CVE never has a score, so its own severity is what ranks it. */
function ratingWithoutScore(rated: RatedFinding): string {
  const { cvss } = rated.assessment;
  const severity = cvss ? formatCvss(cvss) : ownSeverity(rated);
  return (rated.cveIds.length === 0 && severity) || 'no score';
}

/**
 * The id comes first, as a side bar of the default width cuts a row after about 35 characters. Then come
 * what to change and why it ranks here. It leaves out what the row's group says already.
 */
export function findingRowText(
  rated: RatedFinding,
  formatScore: RowPage['formatScore'],
  arrangement?: Arrangement,
): RowText {
  const grouping = arrangement?.grouping;
  const { assessment, version, suppressed, stale, title, cveIds } = rated;
  const [id] = cveIds.length === 1 ? cveIds : findingIds(rated);
  const [name, fix] = [rated.packageName, rowTarget(rated, arrangement?.onSamePackage(rated) ?? [])];
  const change =
    name &&
    upgrade(grouping === 'package' && id ? '' : name, fix || grouping === 'package' ? null : version, fix);
  const label = id ?? (change || title || rated.id);
  const { score } = assessment;
  const verdict = verdictText(assessment);
  const isPlainVerdict = !assessment.state && !assessment.reason && verdictCaveats([assessment]).length === 0;
  const description = joinParts(
    rated.failsGate && 'fails the gate',
    stale && 'stale',
    unusualState(rated),
    change !== label && change,
    !isPlainVerdict && verdict,
    score ? formatScore(score) : ratingWithoutScore(rated),
    grouping !== 'usage' && rated.codeUsage?.kind && CODE_USAGE_LABELS[rated.codeUsage.kind].toLowerCase(),
    name ? ownSummary(rated) : title !== label && title,
    isPlainVerdict && grouping !== 'verdict' && verdict,
    fixStatus(rated),
    rated.usage.dev && 'dev',
    rated.usage.direct === false && (rated.usage.path[0] ? `via ${rated.usage.path[0]}` : 'transitive'),
    grouping !== 'asset' && rated.assetName,
    grouping !== 'file' && rated.displayPath,
    suppressed ?? rated.outdated,
  );
  return { label, description };
}

export function groupWords({ name, worst, findings, verdicts }: FindingGroup, grouping: Grouping): RowText {
  const failing = findings.filter(({ failsGate }) => failsGate).length;
  const gate = failing > 0 && `${count(failing, 'fails', 'fail')} the gate`;
  if (grouping === 'verdict') {
    return { label: name, description: joinParts(formatNumber(findings.length), gate) };
  }
  const { exploited, likely } = verdicts;
  const isPackage = grouping === 'package' && worst.packageName;
  const fix = isPackage ? packageTarget(findings) : undefined;
  const unfixed = fix ? findings.filter((finding) => findFixStatus([finding]) === 'none').length : 0;
  return {
    label: isPackage ? upgrade(name, worst.version, fix) : name,
    description: joinParts(
      gate,
      exploited ? `${formatNumber(exploited)} exploited` : null,
      likely ? `${formatNumber(likely)} likely` : null,
      isPackage && findFixStatus(findings) === 'none' && 'no fix known',
      count(findings.length, 'finding'),
      unfixed > 0 && `${formatNumber(unfixed)} with no fix known`,
      grouping === 'file' && !worst.file && Boolean(worst.displayPath) && 'no local file',
    ),
  };
}

/** "2 matches", or "2 open · 3 closed" where some of the matches are not counted. */
export function describeMatches({ matches, uncounted }: Arrangement): string {
  const apart = joinParts(
    ...UNCOUNTED.map((why) => uncounted[why].length > 0 && `${formatNumber(uncounted[why].length)} ${why}`),
  );
  return apart ? joinParts(`${formatNumber(matches)} open`, apart) : count(matches, 'match', 'matches');
}

/** What is known of the finding itself, apart from its CVEs. */
export function findingMarkdown(rated: RatedFinding, showPath: (file: string) => string): string {
  const { assessment, file, line, scanners, suppressed, stale } = rated;
  const { displayPath: path, severity, remediation } = rated;
  const fix = rated.fixedVersion;
  const place = path && (file ? [path, line].filter(Boolean).join(':') : `${path} (no local file)`);
  const source = `reported by ${scanners.join(', ')}`;
  const title = paragraph(findingTitle(rated)) || 'Finding';
  return [
    joinParts(`**${title}**`, paragraph(fix ? `fixed in ${fix}` : fixStatus(rated), verdictText(assessment))),
    paragraph(rated.packageName && rated.title),
    paragraph(!fix && remediation),
    paragraph(rated.failsGate && `It fails the gate of ${POLICY_FILE_NAME}.`),
    paragraph(describeUsage(rated.usage)),
    paragraph(rated.codeUsage && describeCodeUsage(rated.codeUsage, showPath)),
    paragraph(rated.assetName, place),
    paragraph(rated.advisoryId, severity && `${severity} severity`, unusualState(rated), source),
    paragraph(suppressed && `Suppressed: ${suppressed}`),
    paragraph(rated.outdated && `Outdated: ${rated.outdated}`),
    paragraph(stale && `Stale: ${stale}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function paragraph(...parts: (string | false | null | undefined)[]): string {
  return joinParts(...parts.map((part) => part && escapeMarkdown(truncate(part, MAX_FIELD))));
}
