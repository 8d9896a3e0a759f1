import { partition } from 'es-toolkit';
import { describeComparison } from '../../model/comparison';
import { describeCoverage } from '../../model/coverage';
import { oneLine, webUrl } from '../../base/escape';
import { findingTitle } from '../../model/findingTitle';
import { displayId, type RatedFinding } from '../../model/findings';
import { mergeCommands, type FixStep } from '../../model/fixPlan';
import { describeCommand, describeNotes, describePlan, describeStep } from '../../model/fixWording';
import { isAtLeast } from '../../model/verdict';
import { formatNumber, formatScore, verdictText } from '../../model/wording';
import { codeCell, codeSpan, markdownText } from './markdownText';
import { describeNotices, isCritical, isNotice } from './notices';
import { problemLines } from './problemLines';
import { type FindingsReport, listedFindings, listInScope, findingPlace } from './report';
import { reportSummary } from './summary';
import { commandLine } from '../../base/shell';
import { listChangesToReview } from './changes';
import { describeCodeUsage } from '../../model/codeUsage';

/** GitHub takes 65,536 characters in a comment. The report has seven lists, and a few short lines. */
const MAX_LIST_LENGTH = 8500;
const MAX_ITEMS = 25;
const MAX_NOTICES = 5;
const MAX_URL_LENGTH = 200;

/**
 * A summary for a pull request or a job summary.
 * @param scope The arguments that a suggested command keeps.
 */
export function findingsMarkdown(report: FindingsReport, scope: readonly string[] = []): string {
  const { list, comparison, query } = report;
  const blocks = [
    '## CVE Lens',
    `**${markdownText(reportSummary(report))}**`,
    query && `Query: ${codeSpan(query)}`,
    comparison && markdownText(describeComparison(list, comparison)),
    ...section(
      'To review',
      bounded(listChangesToReview(report), (line) => `- ${markdownText(line)}`),
    ),
    ...section(comparison ? 'New findings' : 'Top findings', findingsTable(report), noticeLine(report)),
    ...section('Fix plan', ...planBlocks(report, scope)),
    ...section('Fixed', bounded(comparison?.fixed ?? [], fixedItem)),
    ...section('Suppressions that need review', suppressionList(report)),
    ...section('Coverage', markdownText(describeCoverage(list.coverage)), problemList(report)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function section(title: string, ...blocks: string[]): string[] {
  return blocks.some(Boolean) ? [`### ${title}`, ...blocks] : [];
}

/** The first items, a line for each, and how many are left out. */
function bounded<Item>(items: readonly Item[], lineOf: (item: Item, index: number) => string): string {
  let length = 0;
  const lines = items
    .slice(0, MAX_ITEMS)
    .map(lineOf)
    .filter((line) => (length += line.length + 1) <= MAX_LIST_LENGTH);
  const rest = items.length - lines.length;
  return lines.join('\n') + (rest > 0 ? `\n\nAnd ${formatNumber(rest)} more.` : '');
}

function idLink(finding: RatedFinding): string {
  const id = markdownText(displayId(finding), 60);
  const url = webUrl(finding.url)?.replace(/[\\|()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return url && url.length <= MAX_URL_LENGTH ? `[${id}](${url})` : id;
}

function findingsTable(report: FindingsReport): string {
  const findings = listedFindings(report).filter((rated) => !isNotice(rated));
  // A long list is cut, and a critical finding must not be among what is left out.
  const ordered = findings.length > MAX_ITEMS ? partition(findings, isUrgent).flat() : findings;
  const hasUsage = findings.some(({ codeUsage }) => codeUsage);
  const rows = bounded(ordered, (rated) => {
    const { assessment, fixedVersion, codeUsage } = rated;
    const isUnsuppressed = report.comparison?.added.get(rated.id) === 'unsuppressed';
    const verdict = markdownText(verdictText(assessment), 100);
    const cells = [
      isAtLeast(assessment.verdict, 'likely') ? `**${verdict}**` : verdict,
      idLink(rated) + (isUnsuppressed ? ' (suppression removed)' : ''),
      codeCell(findingTitle(rated)),
      codeCell(fixedVersion ?? ''),
      markdownText(formatScore(assessment.score)),
      assessment.cvss?.score.toFixed(1) ?? '',
      codeCell(findingPlace(rated)),
      ...(hasUsage
        ? [codeUsage ? markdownText(describeCodeUsage(codeUsage, report.showPath), 200) : '']
        : []),
    ];
    return `| ${cells.join(' | ')} |`;
  });
  const header = [
    'Verdict',
    'Id',
    'Package',
    'Fixed in',
    'Score',
    'CVSS',
    'File',
    ...(hasUsage ? ['Usage'] : []),
  ];
  return rows && `| ${header.join(' | ')} |\n|${'---|'.repeat(header.length)}\n${rows}`;
}

/** The packages are named only if the table has room for all that is worse. */
function noticeLine(report: FindingsReport): string {
  const findings = listedFindings(report);
  const hasRoom = findings.filter(isUrgent).length <= MAX_ITEMS;
  return markdownText(describeNotices(findings, hasRoom ? MAX_NOTICES : 0));
}

function isUrgent(rated: RatedFinding): boolean {
  return isAtLeast(rated.assessment.verdict, 'exploit-available') || isCritical(rated);
}

function planBlocks({ plan, showPath }: FindingsReport, scope: readonly string[]): string[] {
  const steps = plan?.steps.filter(({ verdict }) => isAtLeast(verdict, plan.level)) ?? [];
  if (!plan || steps.length === 0) {
    return [];
  }
  const stepItem = (step: FixStep, index: number): string => {
    const place = step.file ? ` (${codeSpan(showPath(step.file))})` : '';
    return `${index + 1}. ${markdownText(describeStep(step))}${place}. ${markdownText(describeNotes(step).join(' '))}`.trimEnd();
  };
  const commands = bounded(mergeCommands(steps), (command) => {
    const folder = showPath(command.folder);
    // An indented block has no fence that outside text could close.
    return `${folder ? `    # in ${oneLine(folder)}\n` : ''}    ${oneLine(describeCommand(command, 'posix'))}`;
  });
  const level = plan.level === 'likely' ? [] : ['--level', plan.level];
  const fix = commandLine(['cve-lens', 'fix', '--write', ...level, ...scope]);
  const write = steps.some(({ edits }) => edits.length > 0)
    ? `${codeSpan(fix, Infinity)} edits the manifests. Then run:`
    : 'Run:';
  return [markdownText(describePlan(plan)), bounded(steps, stepItem), commands && write, commands];
}

function fixedItem(rated: RatedFinding): string {
  return `- ${idLink(rated)} in ${codeSpan(findingTitle(rated))}: ${markdownText(verdictText(rated.assessment))}`;
}

function suppressionList({ suppressions, showPath }: FindingsReport): string {
  return bounded(
    suppressions.filter(({ needsReview }) => needsReview),
    ({ id, file, line, message }) =>
      `- ${markdownText(id, 60)} in ${codeSpan(`${showPath(file)}:${line}`)}: ${markdownText(message)}`,
  );
}

function problemList(report: FindingsReport): string {
  const { problems, coverage } = listInScope(report);
  return bounded(problemLines(problems, coverage, report.showPath), (line) => `- ${markdownText(line)}`);
}
