import { escapeMarkdown } from '../base/escape';
import type { Assessment } from '../model/verdict';
import { formatNumber, joinParts, truncate, verdictParts } from '../model/wording';
import { verdictGlyph } from './verdictIcons';

export const LINE_BREAK = '  \n';

const MAX_WARNING_LENGTH = 130;

/** Markdown, unless it says otherwise. */
interface HoverContent {
  readonly headline: string;
  /** Plain text about missing or old data, the most important first. */
  readonly warnings: readonly string[];
  readonly project: string | false | undefined;
  /** What the vulnerability is, or which ones there are. */
  readonly subject: string;
  readonly actions: readonly (string | false | undefined)[];
  /** Plain text: the source of the data, and its date. */
  readonly origin: string | null;
}

/** The order of every hover. The editor cuts one off at 250 pixels, which is eleven lines in four paragraphs. */
export function hoverMarkdown({
  headline,
  warnings,
  project,
  subject,
  actions,
  origin,
}: HoverContent): string {
  const [warning, ...others] = warnings;
  const more = others.length > 0 ? ` (${formatNumber(others.length)} more)` : '';
  return [
    warning
      ? `${headline}${LINE_BREAK}$(info) *${escapeMarkdown(truncate(warning, MAX_WARNING_LENGTH) + more)}*`
      : headline,
    project,
    subject,
    joinParts(...actions, origin && `*${escapeMarkdown(origin)}*`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The icon and the verdict in bold, with what qualifies it. */
export function verdictMarkdown(assessment: Assessment): string {
  const [label, remark] = verdictParts(assessment);
  return `${verdictGlyph(assessment.verdict)} **${label}**${remark && ` ${escapeMarkdown(`(${remark})`)}`}`;
}
