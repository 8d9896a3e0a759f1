import type * as vscode from 'vscode';
import { type Answer, isFetchFailure } from '../model/answer';
import { describeOrigin } from '../model/copySource';
import { escapeMarkdown } from '../base/escape';
import { hasUpgrade, type Impact, isImpactUnavailable } from '../model/impact';
import { affectedPackages } from '../impact/wording';
import { describeProblem, isFailure, needsSignIn } from '../model/problems';
import { isNotFound } from '../model/sample';
import type { SourceName } from '../model/sources';
import { summarize, type Summary } from '../cve/summary';
import { isRejectedDuplicate } from '../model/verdict';
import { formatCvss, formatScore, joinParts, truncate } from '../model/wording';
import { commandLink, trustedMarkdown } from './commands';
import type { CveData } from './cveData';
import { hoverMarkdown, verdictMarkdown } from './hoverLayout';
import { impactMarkdown } from './impact/impactMarkdown';
import type { ScoringSettings } from './settings';

const MAX_GIST_LENGTH = 170;

/** A hover shows nothing of these sources, so it does not warn of them. */
const DETAILS_ONLY: readonly SourceName[] = ['cwe', 'poc-in-github'];

/** What a hover has, and a row's tooltip does not. */
interface HoverParts {
  readonly isWatched: (id: string) => boolean;
  /** Undefined while it is on its way. */
  readonly impact: Impact | undefined;
}

/** An answer as a hover or a tooltip shows it. The rest is on the Details page. */
export function answerMarkdown(
  whole: Answer,
  cveData: CveData,
  settings: ScoringSettings,
  hover?: HoverParts,
): vscode.MarkdownString {
  const answer = {
    ...whole,
    problems: whole.problems.filter(({ source }) => !DETAILS_ONLY.includes(source)),
  };
  const summary = summarize(answer, settings.scoring, cveData.isSample);
  const { assessment, caveats, gist, facts, asOf } = summary;
  const { score, cvss } = assessment;
  // "Unknown" says nothing new about an id that does not exist.
  const hasImpact = hover && (!isNotFound(answer) || hover.impact?.status === 'affected');
  const notes = hover?.impact?.problems.filter((each) => !isFailure(each) && each.code !== 'id-replaced');
  const source = describeOrigin(answer.copySource, cveData.sourceName);
  const body = hoverMarkdown({
    headline: joinParts(
      verdictMarkdown(assessment),
      escapeMarkdown(isRejectedDuplicate(answer) ? `${answer.id} (rejected)` : answer.id),
      escapeMarkdown(joinParts((score ?? cvss) && formatScore(score), cvss && formatCvss(cvss))),
    ),
    warnings: [...caveats, ...(notes ?? []).map(describeProblem)],
    project: hasImpact && impactMarkdown(hover.impact, facts),
    subject: escapeMarkdown(truncate(gist, MAX_GIST_LENGTH)),
    actions: listActions(answer, summary, hover),
    origin: asOf ? `${source}, as of ${asOf}` : source,
  });
  return trustedMarkdown(body, [
    'cveLens.showDetail',
    'cveLens.showHistory',
    'cveLens.watch',
    'cveLens.unwatch',
    'cveLens.refresh',
    'cveLens.signIn',
    'cveLens.showFixPlan',
    'cveLens.showUsage',
  ]);
}

/** The most useful first. */
function listActions(answer: Answer, { cveId }: Summary, hover?: HoverParts): (string | false | undefined)[] {
  const impact = hover?.impact;
  const hasFailed = answer.problems.some(isFetchFailure) || (impact && isImpactUnavailable(impact));
  return [
    impact &&
      affectedPackages(impact).some(hasUpgrade) &&
      commandLink('$(arrow-up) Upgrade', 'cveLens.showFixPlan', impact.replacedBy ?? impact.id),
    answer.problems.some(needsSignIn)
      ? commandLink('Sign In', 'cveLens.signIn')
      : hasFailed && commandLink('Retry', 'cveLens.refresh'),
    (cveId ?? answer.advisory?.id) && commandLink('Details', 'cveLens.showDetail', cveId ?? answer.id),
    cveId && commandLink('History', 'cveLens.showHistory', cveId),
    cveId &&
      hover &&
      (hover.isWatched(cveId)
        ? commandLink('Stop Watching', 'cveLens.unwatch', cveId)
        : commandLink('Watch', 'cveLens.watch', cveId)),
  ];
}
