import { describeComparison } from '../../model/comparison';
import { describeCoverage } from '../../model/coverage';
import { escapeMarkdown, oneLine, webUrl } from '../../base/escape';
import { findingTitle } from '../../model/findingTitle';
import { displayId, type RatedFinding } from '../../model/findings';
import { mergeCommands, type FixStep } from '../../model/fixPlan';
import { describeCommand, describeNotes, describePlan, describeStep } from '../../model/fixWording';
import { isAtLeast } from '../../model/verdict';
import { formatNumber, formatScore, truncate, verdictText } from '../../model/wording';
import { problemLines } from './problemLines';
import { type FindingsReport, listedFindings, listInScope, findingPlace } from './report';
import { reportSummary } from './summary';
import { commandLine } from '../../base/shell';
import { listChangesToReview } from './changes';

/** GitHub takes 65,536 characters in a comment. The report has seven lists, and a few short lines. */
const MAX_LIST_LENGTH = 8500;
const MAX_ITEMS = 25;
const MAX_URL_LENGTH = 200;

/**
 * A summary for a pull request or a job summary.
 * @param scope The arguments that a suggested command keeps.
 */
export function findingsMarkdown(report: FindingsReport, scope: readonly string[] = []): string {
  const { list, comparison, query } = report;
  const blocks = [
    '## CVE Lens',
    `**${text(reportSummary(report))}**`,
    query && `Query: ${code(query)}`,
    comparison && text(describeComparison(list, comparison)),
    ...section(
      'To review',
      bounded(listChangesToReview(report), (line) => `- ${text(line)}`),
    ),
    ...section(comparison ? 'New findings' : 'Top findings', findingsTable(report)),
    ...section('Fix plan', ...planBlocks(report, scope)),
    ...section('Fixed', bounded(comparison?.fixed ?? [], fixedItem)),
    ...section('Suppressions that need review', suppressionList(report)),
    ...section('Coverage', text(describeCoverage(list.coverage)), problemList(report)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function section(title: string, ...blocks: string[]): string[] {
  return blocks.some(Boolean) ? [`### ${title}`, ...blocks] : [];
}

/** GitHub also turns `@name` into a mention and `#1` into a link, even after a backslash. */
function text(plain: string, length = 500): string {
  return escapeMarkdown(truncate(plain, length).replace(/[@#](?=\w)/g, '$&\u200b'));
}

/** A backtick would end the span. */
function code(plain: string, length = 200): string {
  const inner = oneLine(truncate(plain, length)).replaceAll('`', "'");
  return inner && `\`${inner}\``;
}

/** In a table, a `|` ends the cell even inside a code span. */
function codeCell(plain: string): string {
  return code(plain.replaceAll('\\', '/')).replaceAll('|', '\\|');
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
  const id = text(displayId(finding), 60);
  const url = webUrl(finding.url)?.replace(/[\\|()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return url && url.length <= MAX_URL_LENGTH ? `[${id}](${url})` : id;
}

function findingsTable(report: FindingsReport): string {
  const rows = bounded(listedFindings(report), (rated) => {
    const { assessment, fixedVersion } = rated;
    const isUnsuppressed = report.comparison?.added.get(rated.id) === 'unsuppressed';
    const verdict = text(verdictText(assessment), 100);
    const cells = [
      isAtLeast(assessment.verdict, 'likely') ? `**${verdict}**` : verdict,
      idLink(rated) + (isUnsuppressed ? ' (suppression removed)' : ''),
      codeCell(findingTitle(rated)),
      codeCell(fixedVersion ?? ''),
      text(formatScore(assessment.score)),
      assessment.cvss?.score.toFixed(1) ?? '',
      codeCell(findingPlace(rated)),
    ];
    return `| ${cells.join(' | ')} |`;
  });
  return (
    rows &&
    `| Verdict | Id | Package | Fixed in | Score | CVSS | File |\n|---|---|---|---|---|---|---|\n${rows}`
  );
}

function planBlocks({ plan, showPath }: FindingsReport, scope: readonly string[]): string[] {
  const steps = plan?.steps.filter(({ verdict }) => isAtLeast(verdict, plan.level)) ?? [];
  if (!plan || steps.length === 0) {
    return [];
  }
  const stepItem = (step: FixStep, index: number): string => {
    const place = step.file ? ` (${code(showPath(step.file))})` : '';
    return `${index + 1}. ${text(describeStep(step))}${place}. ${text(describeNotes(step).join(' '))}`.trimEnd();
  };
  const commands = bounded(mergeCommands(steps), (command) => {
    const folder = showPath(command.folder);
    // An indented block has no fence that outside text could close.
    return `${folder ? `    # in ${oneLine(folder)}\n` : ''}    ${oneLine(describeCommand(command, 'posix'))}`;
  });
  const level = plan.level === 'likely' ? [] : ['--level', plan.level];
  const fix = commandLine(['cve-lens', 'fix', '--write', ...level, ...scope]);
  const write = steps.some(({ edits }) => edits.length > 0)
    ? `${code(fix, Infinity)} edits the manifests. Then run:`
    : 'Run:';
  return [text(describePlan(plan)), bounded(steps, stepItem), commands && write, commands];
}

function fixedItem(rated: RatedFinding): string {
  return `- ${idLink(rated)} in ${code(findingTitle(rated))}: ${text(verdictText(rated.assessment))}`;
}

function suppressionList({ suppressions, showPath }: FindingsReport): string {
  return bounded(
    suppressions.filter(({ needsReview }) => needsReview),
    ({ id, file, line, message }) =>
      `- ${text(id, 60)} in ${code(`${showPath(file)}:${line}`)}: ${text(message)}`,
  );
}

function problemList(report: FindingsReport): string {
  const { problems, coverage } = listInScope(report);
  return bounded(problemLines(problems, coverage, report.showPath), (line) => `- ${text(line)}`);
}
