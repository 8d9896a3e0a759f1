import type * as vscode from 'vscode';
import { type Answer, isFetchFailure } from '../model/answer';
import { describeOrigin } from '../model/copySource';
import { escapeMarkdown } from '../base/escape';
import type { Impact } from '../model/impact';
import { packageFacts } from '../impact/wording';
import { summaryMarkdown } from '../cve/summaryMarkdown';
import { BRIEF } from '../cve/recordFacts';
import { isNotFound } from '../model/sample';
import { summarize } from '../cve/summary';
import { joinParts, SEPARATOR } from '../model/wording';
import { commandLink, trustedMarkdown } from './commands';
import type { CveData } from './cveData';
import { impactMarkdown } from './impact/impactMarkdown';
import type { ScoringSettings } from './settings';
import { verdictGlyph } from './verdictIcons';

/** What a hover has, and a row's tooltip does not. */
interface HoverParts {
  readonly isWatched: (id: string) => boolean;
  /** Undefined while it is on its way. */
  readonly impact: Impact | undefined;
}

/** An answer as a hover or a tooltip shows it. */
export function answerMarkdown(
  answer: Answer,
  cveData: CveData,
  settings: ScoringSettings,
  hover?: HoverParts,
): vscode.MarkdownString {
  const summary = summarize(answer, settings.scoring, cveData.isSample);
  const { cveId, asOf } = summary;
  const links = cveId
    ? [
        commandLink('Details', 'cveLens.showDetail', cveId),
        commandLink('History', 'cveLens.showHistory', cveId),
        hover &&
          (hover.isWatched(cveId)
            ? commandLink('Stop Watching', 'cveLens.unwatch', cveId)
            : commandLink('Watch', 'cveLens.watch', cveId)),
      ]
    : [];
  const retry = answer.problems.some(isFetchFailure) && commandLink('Retry', 'cveLens.refresh');
  const source = describeOrigin(answer.copySource, cveData.sourceName);
  const origin = escapeMarkdown(asOf ? `${source}, as of ${asOf}` : source);
  const actions = [joinParts(...links, retry), `*${origin}*`].filter(Boolean).join(SEPARATOR);
  const facts = [...packageFacts(hover?.impact?.listed ?? [], BRIEF), ...summary.facts];
  // "Unknown" says nothing new about an id that does not exist.
  const hasImpact = hover && (!isNotFound(answer) || hover.impact?.status === 'affected');
  // The editor cuts a long hover off, so the links and the data's date come before the details.
  const lead = [hasImpact && impactMarkdown(hover.impact), actions].filter(Boolean).join('\n\n');
  const body = summaryMarkdown({ ...summary, facts }, `${verdictGlyph(summary.assessment.verdict)} `, lead);
  return trustedMarkdown(body, [
    'cveLens.showDetail',
    'cveLens.showHistory',
    'cveLens.watch',
    'cveLens.unwatch',
    'cveLens.refresh',
    'cveLens.showFixPlan',
  ]);
}
