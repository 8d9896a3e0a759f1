import { minBy } from 'es-toolkit';
import type * as vscode from 'vscode';
import { escapeMarkdown } from '../../base/escape';
import { describeUsage } from '../../model/usage';
import { displayId, isSuppressible } from '../../model/findings';
import type { FixStep } from '../../model/fixPlan';
import { markVerified, stepTitle } from '../../model/fixWording';
import {
  formatCvss,
  formatNumber,
  formatScore,
  joinParts,
  truncate,
  verdictParts,
} from '../../model/wording';
import { commandLink, trustedMarkdown } from '../commands';
import { hoverMarkdown, LINE_BREAK, verdictMarkdown } from '../hoverLayout';
import { ScoreModel } from '../sidebar/scoreModel';
import { verdictGlyph } from '../verdictIcons';
import { toMarkTarget } from './actions';
import type { MarkedFinding, RatedMark } from './groups';
import { markSubject, markSummary, nextSteps, openFindings } from './wording';
import { rankCodeUsage } from '../../model/codeUsage';
import { usageMarkdown } from '../impact/codeUsage';

const MAX_LISTED = 3;

/** What is left of one line beside a finding's id, verdict, score and action. */
const MAX_DETAIL_LENGTH = 40;
const MAX_USAGE_LENGTH = 110;

/** @param asOf The day of the findings' data. */
export function markMarkdown(
  file: string,
  mark: RatedMark,
  step: FixStep | undefined,
  asOf: string | null,
): vscode.MarkdownString {
  const { fix, notChecked, findings, usage } = mark;
  const open = openFindings(mark);
  const listed = [...open, ...findings.filter(({ suppressed }) => suppressed)].slice(0, MAX_LISTED);
  const worst = open[0]?.assessment;
  // A finding's own path has the versions too.
  const path = findings.find((each) => each.isOwn && each.path.length > 0)?.path ?? usage.path;
  const scores = new ScoreModel();
  const body = hoverMarkdown({
    headline: joinParts(
      worst && verdictMarkdown(worst),
      escapeMarkdown(markSubject(mark)),
      worst?.score && escapeMarkdown(formatScore(worst.score)),
      worst?.cvss && escapeMarkdown(formatCvss(worst.cvss)),
      open.some(({ failsGate }) => failsGate) && '**Fails the gate**',
    ),
    warnings: [
      notChecked && `Not checked with OSV, as ${notChecked}.`,
      ...new Set(open.map(({ stale }) => stale)),
    ].flatMap((warning) => warning || []),
    project: [
      escapeMarkdown(
        joinParts(
          markSummary(mark),
          fix?.requested ? nextSteps(mark) : truncate(describeUsage({ ...usage, path }), MAX_USAGE_LENGTH),
        ),
      ),
      markUsageMarkdown(mark),
    ]
      .filter(Boolean)
      .join(LINE_BREAK),
    subject: listed.map((each) => findingMarkdown(each, scores)).join(LINE_BREAK),
    actions: [
      step &&
        commandLink(
          `$(${step.verified ? 'verified-filled' : 'arrow-up'}) ${escapeMarkdown(markVerified(stepTitle(step), step))}`,
          'cveLens.takeFixStep',
          step.key,
        ),
      findings.length > listed.length &&
        commandLink(
          `Show all ${formatNumber(findings.length)}`,
          'cveLens.showDependency',
          toMarkTarget(file, mark),
        ),
      open.length > 0 && commandLink('Fix Plan', 'cveLens.showFixPlan'),
    ],
    origin: asOf && findings.length > 0 ? `as of ${asOf}` : null,
  });
  return trustedMarkdown(body, [
    'cveLens.showFinding',
    'cveLens.suppress',
    'cveLens.unsuppress',
    'cveLens.takeFixStep',
    'cveLens.showFixPlan',
    'cveLens.showDependency',
    'cveLens.showUsage',
  ]);
}

/** The strongest evidence among the dependency's own findings, or else among those that it brings in. */
function markUsageMarkdown({ findings }: RatedMark): string | undefined {
  const searched = findings.filter(({ codeUsage }) => codeUsage);
  const own = searched.filter(({ isOwn }) => isOwn);
  const shown = minBy(own.length > 0 ? own : searched, ({ codeUsage }) => rankCodeUsage(codeUsage));
  return shown?.codeUsage && usageMarkdown(shown.codeUsage, { findingId: shown.id });
}

/** One line. The summary above it has the caveats of all the verdicts. */
function findingMarkdown(marked: MarkedFinding, scores: ScoreModel): string {
  const { id: findingId, title, assessment, suppressed, path, isOwn } = marked;
  const id = displayId(marked);
  const glyph = suppressed ? '$(bell-slash)' : verdictGlyph(assessment.verdict);
  const detail = suppressed ?? (isOwn ? title !== id && title : `in ${path.at(-1) ?? ''}`);
  return joinParts(
    `${glyph} ${commandLink(escapeMarkdown(id), 'cveLens.showFinding', findingId)}`,
    suppressed ? 'Suppressed' : verdictParts(assessment)[0],
    assessment.score && escapeMarkdown(scores.format(assessment.score)),
    detail && escapeMarkdown(truncate(detail, MAX_DETAIL_LENGTH)),
    suppressed
      ? commandLink('Unsuppress', 'cveLens.unsuppress', { findingId })
      : isSuppressible(marked) && commandLink('Suppress', 'cveLens.suppress', { findingId }),
  );
}
