import type * as vscode from 'vscode';
import { type Answer, isFetchFailure } from '../core/answer';
import { describeOrigin } from '../core/copySource';
import { escapeMarkdown } from '../core/escape';
import { summaryMarkdown } from '../core/markdown';
import { summarize } from '../core/summary';
import { joinParts, SEPARATOR } from '../core/wording';
import { commandLink, trustedMarkdown } from './commands';
import type { Session } from './session';
import { verdictGlyph } from './verdictIcons';

/** An answer as a hover or a tooltip shows it. Without `isWatched` it has no link to watch. */
export function answerMarkdown(
  answer: Answer,
  session: Session,
  isWatched?: (id: string) => boolean,
): vscode.MarkdownString {
  const summary = summarize(answer, session.scoring, session.account.isSample);
  const { cveId, asOf } = summary;
  const links = cveId
    ? [
        commandLink('Details', 'cveLens.showDetail', cveId),
        commandLink('History', 'cveLens.showHistory', cveId),
        isWatched &&
          (isWatched(cveId)
            ? commandLink('Stop Watching', 'cveLens.unwatch', cveId)
            : commandLink('Watch', 'cveLens.watch', cveId)),
      ]
    : [];
  const retry = answer.problems.some(isFetchFailure) && commandLink('Retry', 'cveLens.refresh');
  const source = describeOrigin(answer.copySource, session.sourceName);
  const origin = escapeMarkdown(asOf ? `${source}, as of ${asOf}` : source);
  const footer = [joinParts(...links, retry), `*${origin}*`].filter(Boolean).join(SEPARATOR);
  return trustedMarkdown(
    `${summaryMarkdown(summary, `${verdictGlyph(summary.assessment.verdict)} `)}\n\n${footer}`,
    ['cveLens.showDetail', 'cveLens.showHistory', 'cveLens.watch', 'cveLens.unwatch', 'cveLens.refresh'],
  );
}
