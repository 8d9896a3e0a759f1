import { styleText } from 'node:util';
import { partition } from 'es-toolkit';
import { describeFindingFix } from '../../model/fixStatus';
import { oneLine } from '../../base/escape';
import { advisoryTitle, findingTitle, ownSeverity } from '../../model/findingTitle';
import type { RatedFinding } from '../../model/findings';
import { type FindingsReport, listedFindings, findingPlace } from '../../reports/write/report';
import { describeNotices, isCritical, isNotice } from '../../reports/write/notices';
import { stepFindings, type FixStep } from '../../model/fixPlan';
import { indexBy } from '../../base/lists';
import { isAtLeast, type Verdict } from '../../model/verdict';
import { count, formatNumber, formatPercent, truncate, verdictParts } from '../../model/wording';
import { COLUMNS, fill, visibleLength, wrap } from '../wrap';
import { describeCodeUsage } from '../../model/codeUsage';

// The default output of `check`. It reads like a linter's.

type Style = Parameters<typeof styleText>[0];

const VERDICT_STYLES: Record<Verdict, Style> = {
  exploited: ['bold', 'red'],
  likely: 'yellow',
  'exploit-available': 'magenta',
  unknown: 'cyan',
  unlikely: 'dim',
};

/** Beyond these, a package's findings that pass the gate are only counted. */
const ROWS_PER_PACKAGE = 5;
const MAX_NOTICES = 1;
const MAX_FIXED_PACKAGES = 10;
const MIN_TITLE_LENGTH = 16;
const GAP = '  ';

export interface GroupedOptions {
  readonly failOn?: Verdict;
  /** Sums up nothing. */
  readonly all?: boolean;
  readonly since?: string;
}

/** The findings below this verdict are summed up. What a change adds concerns its author at any verdict. */
export function lowestListed({ failOn, all, since }: GroupedOptions): Verdict {
  return all || since !== undefined || failOn === 'unlikely' ? 'unlikely' : 'unknown';
}

function paint(style: Style, text: string): string {
  const { NO_COLOR, FORCE_COLOR = '0' } = process.env;
  const hasColor = !NO_COLOR && (FORCE_COLOR !== '0' || (process.stdout.isTTY && process.stdout.hasColors()));
  return hasColor && text ? styleText(style, text, { validateStream: false }) : text;
}

/** Blocks of lines: one for each file, then what is only summed up, what a change has fixed, and the notices. */
export function groupedBlocks(report: FindingsReport, options: GroupedOptions): string[][] {
  const { failOn = 'likely', all } = options;
  const [notices, findings] = partition(listedFindings(report), isNotice);
  const isRequired = (rated: RatedFinding): boolean =>
    all === true ||
    isCritical(rated) ||
    (['likely', failOn] as const).some((floor) => isAtLeast(rated.assessment.verdict, floor));
  const isWorthListing = (rated: RatedFinding): boolean =>
    isCritical(rated) || isAtLeast(rated.assessment.verdict, lowestListed(options));
  const steps = indexBy(report.plan?.steps ?? [], (step) =>
    stepFindings(step).map(({ findingId }) => findingId),
  );
  const byFile = indexBy(findings.filter(isWorthListing), (finding) => [
    [finding.assetName, finding.displayPath].filter(Boolean).join(': '),
  ]);
  const files = [...byFile].map(([heading, ofFile]) => [
    paint('underline', oneLine(heading) || 'No file'),
    ...byPackage(ofFile).flatMap((ofPackage) => {
      const shown = ofPackage.filter((rated, index) => index < ROWS_PER_PACKAGE || isRequired(rated));
      const rest = ofPackage.length - shown.length;
      const usages = shown.map(({ codeUsage }) => codeUsage && describeCodeUsage(codeUsage, report.showPath));
      const isShared = new Set(usages).size === 1;
      return [
        ...packageLines(ofPackage, ofPackage.flatMap((finding) => steps.get(finding.id) ?? [])[0]),
        ...(isShared ? usageLines(usages[0]) : []),
        ...shown.flatMap((rated, at) => [
          ...findingLines(rated, report),
          ...(isShared ? [] : usageLines(usages[at])),
        ]),
        ...(rest > 0 ? [paint('dim', `    and ${formatNumber(rest)} more`)] : []),
      ];
    }),
  ]);
  const noticeLine = oneLine(describeNotices(notices, notices.some(isRequired) ? Infinity : MAX_NOTICES));
  const unlisted = findings.filter((rated) => !isWorthListing(rated));
  return [
    ...files,
    unlistedLines(unlisted),
    fixedLines(report.comparison?.fixed ?? []),
    noticeLine ? [paint('dim', noticeLine)] : [],
  ].filter((block) => block.length > 0);
}

function byPackage(findings: readonly RatedFinding[]): RatedFinding[][] {
  return [...indexBy(findings, (rated) => [findingTitle(rated)]).values()];
}

function packageLines([worst]: readonly RatedFinding[], step: FixStep | undefined): string[] {
  if (!worst) {
    return [];
  }
  const { usage, file, line, stale } = worst;
  const remarks = [
    usage.dev && 'dev',
    usage.path.length > 1 && `via ${truncate(usage.path[0] ?? '', 50)}`,
    !file && 'no local file',
    stale && 'stale report',
  ].filter(Boolean);
  const parts = [
    GAP + paint('bold', oneLine(truncate(findingTitle(worst), COLUMNS - GAP.length))),
    paint('green', oneLine(truncate(describeFix(worst, step), 80))),
    paint('dim', oneLine(remarks.join(', '))),
    paint('dim', line ? oneLine(findingPlace(worst)) : ''),
  ];
  return fill(parts.filter(Boolean), GAP, GAP + GAP);
}

function usageLines(usage: string | undefined): string[] {
  return usage
    ? fill(
        oneLine(usage)
          .split(' ')
          .map((word, at) => (at > 0 ? word : GAP + GAP + word)),
        ' ',
        GAP + GAP,
      ).map((line) => paint('dim', line))
    : [];
}

function describeFix(finding: RatedFinding, step: FixStep | undefined): string {
  if (step?.to) {
    const subject = step.targets.includes(step.name) ? '' : ` ${step.name}`;
    return `${step.action}${subject} to ${step.to}${step.isMajor ? ' (major version)' : ''}`;
  }
  return describeFindingFix(finding);
}

function findingLines(rated: RatedFinding, { comparison }: FindingsReport): string[] {
  const { assessment } = rated;
  const { verdict, score } = assessment;
  const isUnsuppressed = comparison?.added.get(rated.id) === 'unsuppressed';
  const [label, ownRemark] = verdictParts(assessment);
  const start = [
    GAP + GAP + paint(VERDICT_STYLES[verdict], label.padEnd(17)),
    oneLine(truncate(rated.advisoryId ?? '', 60)).padEnd(19),
    (score ? formatPercent(score.score, score.threshold) : (ownSeverity(rated) ?? '')).padStart(6),
  ].join(GAP);
  const remark = oneLine(`${ownRemark && `(${ownRemark})`} ${isUnsuppressed ? '(suppression removed)' : ''}`);
  const lines = fill([start, truncate(remark, COLUMNS - 6)].filter(Boolean), GAP, GAP.repeat(3));
  const last = lines.pop() ?? '';
  const room = COLUMNS - visibleLength(last + GAP);
  const title = oneLine(advisoryTitle(rated));
  return room >= MIN_TITLE_LENGTH
    ? [...lines, last + GAP + truncate(title, room)]
    : [...lines, last, GAP.repeat(3) + truncate(title, COLUMNS - 6)];
}

function unlistedLines(findings: readonly RatedFinding[]): string[] {
  const packages = count(byPackage(findings).length, 'package');
  const verb = findings.length === 1 ? 'is' : 'are';
  const line = `${count(findings.length, 'Unlikely finding')} in ${packages} ${verb} not listed. To list every finding, add --all.`;
  return findings.length > 0 ? wrap(line).map((each) => paint('dim', each)) : [];
}

function fixedLines(fixed: readonly RatedFinding[]): string[] {
  const packages = byPackage(fixed);
  const lines = packages.slice(0, MAX_FIXED_PACKAGES).flatMap((findings) => {
    const title = findings.slice(0, 1).map((first) => GAP + oneLine(truncate(findingTitle(first), 90)));
    const ids = findings.map((finding) => oneLine(truncate(finding.advisoryId ?? '', 60)));
    const rest = ids.splice(ROWS_PER_PACKAGE).length;
    return fill([...title, ...ids, ...(rest > 0 ? [`and ${formatNumber(rest)} more`] : [])], GAP, GAP + GAP);
  });
  const more = packages.length - MAX_FIXED_PACKAGES;
  return fixed.length > 0
    ? [paint('green', 'Fixed'), ...lines, ...(more > 0 ? [`  and ${count(more, 'more package')}`] : [])]
    : [];
}
