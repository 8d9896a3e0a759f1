import type * as vscode from 'vscode';
import { type Impact, isImpactUnavailable } from '../../model/impact';
import { type Answer, isFetchFailure, isLoading } from '../../model/answer';
import { plainLabel } from '../../base/escape';
import { AFFECTS_PROJECT } from '../../impact/wording';
import type { Scoring } from '../../model/models';
import { isFailure } from '../../model/problems';
import { isNotFound } from '../../model/sample';
import { sourceTitle } from '../../model/sources';
import { summarize } from '../../cve/summary';
import { assessAnswer, type Assessment, replacementIds, worstFirst } from '../../model/verdict';
import { joinParts, verdictLensLine, verdictText } from '../../model/wording';
import { command } from '../commands';
import { verdictGlyph } from '../verdictIcons';

/** How many ids after the worst one are named in a lens. */
const NAMED_OTHERS = 2;

/** One lens for all the ids of a line, worst first. Those that affect the project come before the others. */
export function lensCommand(
  answers: readonly Answer[],
  scoring: Scoring,
  isSample: boolean,
  lastImpact: (id: string) => Impact | undefined,
): vscode.Command | undefined {
  const rated = answers
    .map((answer) => ({
      answer,
      assessment: assessAnswer(answer, scoring),
      affects: lastImpact(answer.id)?.status === 'affected',
    }))
    .sort((a, b) => Number(b.affects) - Number(a.affects) || worstFirst(a.assessment, b.assessment));
  const [worst, ...others] = rated;
  if (!worst) {
    return undefined;
  }
  const { id, lines, caveats, asOf } = summarize(worst.answer, scoring, isSample);
  const text =
    isSample && isNotFound(worst.answer)
      ? 'Not in the sample: run "npm start -- --live"'
      : verdictLensLine(
          worst.assessment,
          worst.affects && AFFECTS_PROJECT,
          remark(worst.answer, worst.assessment),
          projectRemark(rated.map(({ answer }) => lastImpact(answer.id))),
        );
  // A plain space after an icon is not drawn.
  const glyph = `${verdictGlyph(worst.assessment.verdict)}\u00a0`;
  const tooltip = [...lines, ...caveats, ...(asOf ? [`As of ${asOf}`] : [])].join('\n');
  if (others.length === 0) {
    return { ...command(`${glyph}${plainLabel(text)}`, 'cveLens.showDetail', id), tooltip };
  }
  const title = [
    `${glyph}${id} ${plainLabel(text)}`,
    ...others
      .slice(0, NAMED_OTHERS)
      .map(({ answer, assessment, affects }) =>
        joinParts(`${answer.id} ${verdictText(assessment)}`, affects && AFFECTS_PROJECT),
      ),
    ...(others.length > NAMED_OTHERS ? [`${others.length - NAMED_OTHERS} more`] : []),
  ].join(' | ');
  return { ...command(title, 'cveLens.lookUp', rated.map(({ answer }) => answer.id).join(' ')), tooltip };
}

/** Silence would read as "does not affect this project". */
function projectRemark(impacts: readonly (Impact | undefined)[]): string | false {
  const isUnknown = impacts.some((impact) => impact && impact.checked > 0 && isImpactUnavailable(impact));
  return isUnknown && 'unknown for this project (OSV unavailable)';
}

/** Why the verdict may be incomplete. */
function remark(answer: Answer, { verdict, reason }: Assessment): string | undefined {
  // A verdict that is the replacement's names it already.
  const [replacement] = reason ? [] : answer.records.flatMap(replacementIds);
  const problems = verdict === 'exploited' ? [] : answer.problems.filter(isFailure);
  const failed = problems.filter(isFetchFailure).map(({ source }) => sourceTitle(source));
  if (failed.length > 0) {
    return failed.length > 2 ? 'feeds unavailable' : `${failed.join(' and ')} unavailable`;
  }
  if (problems.some(isLoading)) {
    return 'still loading';
  }
  return replacement
    ? `replaced by ${replacement}`
    : answer.advisory && answer.records.length === 0
      ? 'no CVE'
      : undefined;
}
