import { version } from '../../../package.json';
import type { RatedFinding } from '../../core/findings';
import { segmentsOf } from '../../core/paths';
import type { Verdict } from '../../core/verdict';
import { verdictLine } from '../../core/wording';
import { displayPath } from '../output';

const LEVELS: Record<Verdict, string> = {
  exploited: 'error',
  likely: 'warning',
  'exploit-available': 'note',
  unknown: 'note',
  unlikely: 'note',
};

function ruleOf({ finding, assessment }: RatedFinding): object {
  return {
    id: finding.vendor_issue_id,
    shortDescription: { text: finding.title ?? finding.vendor_issue_id },
    fullDescription: finding.description ? { text: finding.description } : undefined,
    helpUri: finding.vulnerability_url ?? undefined,
    properties: { tags: ['security'], 'security-severity': assessment.cvss?.score.toFixed(1) },
  };
}

/** Code scanning takes only results with a file of the repository, so one without is put on its report. */
function locationOf({ file, line, reports }: RatedFinding): object {
  const uri = segmentsOf(displayPath(file ?? reports[0] ?? ''))
    .map(encodeURIComponent)
    .join('/');
  return { physicalLocation: { artifactLocation: { uri }, region: line ? { startLine: line } : undefined } };
}

function resultOf(rated: RatedFinding): object {
  const { finding, assessment, scanners, aliases } = rated;
  const fields = Object.entries({
    Package: finding.affected_package,
    'Installed Version': rated.version,
    'Fixed Version': rated.fixedVersion,
    Target: rated.file ? null : finding.affected_file_path,
  }).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const text = [`${finding.vendor_issue_id ?? ''}: ${verdictLine(assessment)}`, ...fields].join('\n');
  return {
    ruleId: finding.vendor_issue_id,
    level: LEVELS[assessment.verdict],
    // A SARIF message makes `[text](address)` a link.
    message: { text: text.replace(/[\\[\]]/g, '\\$&') },
    locations: [locationOf(rated)],
    partialFingerprints: { 'cveLensFinding/v1': finding.finding_id },
    properties: { verdict: assessment.verdict, scanners, aliases },
  };
}

/** @param isComplete False when a report or a source is unavailable, so that no reader takes it for clean. */
export function toSarif(findings: readonly RatedFinding[], isComplete: boolean): object {
  const byRule = new Map(findings.map((rated) => [rated.finding.vendor_issue_id, rated]));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'cve-lens', version, rules: [...byRule.values()].map(ruleOf) } },
        invocations: [{ executionSuccessful: isComplete }],
        results: findings.map(resultOf),
      },
    ],
  };
}
