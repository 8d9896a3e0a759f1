import { uniqBy } from 'es-toolkit';
import { version } from '../../../package.json';
import { describeCoverage } from '../../model/coverage';
import { escapeMarkdown } from '../../base/escape';
import { isCounted, type RatedFinding } from '../../model/findings';
import { problemLines } from '../../reports/write/problemLines';
import type { FindingsReport } from '../../reports/write/report';
import { splitPath } from '../../base/paths';
import type { Verdict } from '../../model/verdict';
import { verdictLine } from '../../model/wording';
import { commandLine } from '../../base/shell';
import { listChangesToReview } from '../../reports/write/changes';
import { describeCodeUsage, describeSite, MAX_LISTED_SITES } from '../../model/codeUsage';

/** GitHub shows `security-severity` in place of the level: as Critical, High, Medium, Medium and Low. */
const SEVERITIES: Record<Verdict, { level: string; score: string }> = {
  exploited: { level: 'error', score: '9.5' },
  likely: { level: 'warning', score: '8.0' },
  'exploit-available': { level: 'note', score: '6.0' },
  unknown: { level: 'note', score: '4.5' },
  unlikely: { level: 'note', score: '2.0' },
};

function sarifRuleId(finding: RatedFinding): string {
  return finding.advisoryId ?? finding.id;
}

/** A SARIF message makes `[text](address)` a link. */
function sarifMessage(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, '\\$&') };
}

function sarifRule(rated: RatedFinding, fixCommand: string): object {
  const { assessment } = rated;
  const { level, score } = SEVERITIES[assessment.verdict];
  const title = rated.title || sarifRuleId(rated);
  const description = rated.description || title;
  const help = [verdictLine(assessment), description, `Run "${fixCommand}" to see the upgrade plan.`];
  const url = rated.url ?? undefined;
  return {
    id: sarifRuleId(rated),
    shortDescription: { text: title },
    fullDescription: { text: description },
    helpUri: url,
    // GitHub ignores `helpUri`.
    help: {
      text: [...help, ...(url ? [url] : [])].join('\n\n'),
      markdown: [...help.map(escapeMarkdown), ...(url ? [`<${url}>`] : [])].join('\n\n'),
    },
    defaultConfiguration: { level },
    properties: { tags: ['security', assessment.verdict], 'security-severity': score },
  };
}

/** Code scanning takes only results with a file of the repository, so one without is put on its report. */
function sarifLocation({ file, line, reports }: RatedFinding, report: FindingsReport): object {
  return sarifPlace(file ?? reports[0] ?? '', line, report);
}

function sarifPlace(file: string, line: number | null, { showPath }: FindingsReport): object {
  const uri = splitPath(showPath(file))
    .map((segment) => encodeURIComponent(segment))
    .join('/');
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line ?? 1 } } };
}

function sarifResult(rated: RatedFinding, report: FindingsReport): object {
  const { assessment, scanners, aliases, suppressed, codeUsage } = rated;
  const { comparison } = report;
  const fields = Object.entries({
    Package: rated.packageName,
    'Installed Version': rated.version,
    'Fixed Version': rated.fixedVersion,
    Target: rated.file ? null : rated.displayPath,
    Usage: codeUsage && describeCodeUsage(codeUsage, report.showPath),
  }).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return {
    ruleId: sarifRuleId(rated),
    level: SEVERITIES[assessment.verdict].level,
    message: sarifMessage([`${sarifRuleId(rated)}: ${verdictLine(assessment)}`, ...fields].join('\n')),
    locations: [sarifLocation(rated, report)],
    relatedLocations: codeUsage?.sites.slice(0, MAX_LISTED_SITES).map((site, at) => ({
      id: at + 1,
      ...sarifPlace(site.file, site.line, report),
      message: sarifMessage(describeSite(site)),
    })),
    // GitHub reads only the first. A hash of the line would be the same for all the packages on it.
    partialFingerprints: {
      primaryLocationLineHash: rated.id,
      'cveLensFinding/v1': rated.id,
    },
    suppressions:
      suppressed === null ? [] : [{ kind: 'external', status: 'accepted', justification: suppressed }],
    baselineState: comparison && (comparison.added.has(rated.id) ? 'new' : 'unchanged'),
    properties: {
      verdict: assessment.verdict,
      cvss: assessment.cvss?.score,
      scanners,
      aliases,
      usage: codeUsage?.kind,
    },
  };
}

/**
 * It has the older findings too, as code scanning closes every alert that an upload leaves out.
 * @param isComplete False when a report or a source is unavailable, so that no reader takes it for clean.
 * @param scope The arguments that a suggested command keeps.
 */
export function toSarif(
  report: FindingsReport,
  isComplete: boolean,
  scope: readonly string[] = [],
  omitSuppressed = false,
): object {
  const fixCommand = commandLine(['cve-lens', 'fix', ...scope]);
  const { findings, problems, coverage } = report.list;
  const results = findings.filter((rated) =>
    isCounted(omitSuppressed ? rated : { ...rated, suppressed: null }),
  );
  const notes = [
    ...listChangesToReview(report),
    ...problemLines(problems, coverage, report.showPath),
    describeCoverage(coverage),
  ];
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            name: 'cve-lens',
            version,
            rules: uniqBy(results, sarifRuleId).map((rated) => sarifRule(rated, fixCommand)),
          },
        },
        invocations: [
          {
            executionSuccessful: isComplete,
            toolExecutionNotifications: notes.map((note) => ({ level: 'note', message: sarifMessage(note) })),
          },
        ],
        results: results.map((rated) => sarifResult(rated, report)),
      },
    ],
  };
}
