import type * as vscode from 'vscode';
import { escapeMarkdown } from '../../base/escape';
import type { Dating, EntryChange, Evidence, ReviewedSuppression, Undated } from '../../model/suppressions';
import { DAY } from '../../base/time';
import { count, formatScore, joinParts, SEPARATOR, truncate, verdictText } from '../../model/wording';
import { commandLink, trustedMarkdown } from '../commands';

const LINK_TITLES: Record<EntryChange['kind'], string> = {
  review: 'Mark Reviewed',
  expire: 'Set Expiry',
  remove: 'Remove',
};

const WHY_UNDATED: Record<Undated, string> = {
  uncommitted: 'the entry is not committed yet',
  shallow: 'the entry is older than this shallow clone',
  partial: 'this clone is missing old versions of the file',
  untraced: 'the commit that added the entry was not found',
  'no-git': 'the file has no git history',
  restricted: 'git is not run in Restricted Mode',
};

/** What was known when an id was ignored, and what is known now. The id's own hover describes the CVE. */
export function entryMarkdown(entry: ReviewedSuppression): vscode.MarkdownString {
  const { file, id, occurrence, reason, scope, expires, evidence, dating } = entry;
  const rows: [label: string, text: string | null | false][] = [
    // The editor shows a warning's own words above the hover, but not a hint's.
    ['Suppression', !entry.needsReview && entry.message],
    ['Then', thenText(dating, evidence)],
    ['Now', evidence && nowText(dating, evidence)],
    ['Reason', reason ? truncate(reason, 400) : 'none given'],
    ['Only for', scope.length > 0 && truncate(scope.slice(0, 20).join(', '), 200)],
    ['Expires', entry.status !== 'expired' && expires],
  ];
  const links = entry.changes.map((kind) =>
    commandLink(LINK_TITLES[kind], 'cveLens.changeSuppression', file, { id, occurrence }, kind),
  );
  const lines = rows.flatMap(([label, text]) => (text ? `**${label}:** ${escapeMarkdown(text)}` : []));
  return trustedMarkdown([lines.join('  \n'), links.join(SEPARATOR)].join('\n\n'), [
    'cveLens.changeSuppression',
  ]);
}

function thenText(dating: Dating, evidence: Evidence | null): string {
  if (dating.day === null) {
    return `unknown, as ${WHY_UNDATED[dating.by]}`;
  }
  const when =
    dating.by === 'git'
      ? `ignored on ${dating.day}, in commit ${dating.commit.slice(0, 7)}`
      : `${dating.by === 'review' ? 'reviewed' : 'ignored'} on ${dating.day}`;
  const listed = evidence?.listed;
  return joinParts(
    when,
    listed && (listed <= dating.day ? 'already known exploited' : 'not yet known to be exploited'),
    evidence?.scoreThen && formatScore(evidence.scoreThen),
  );
}

function nowText({ day }: Dating, { now, listed }: Evidence): string {
  const isSince = listed && day && listed > day;
  return joinParts(
    verdictText(now),
    isSince && `listed on ${listed}, ${distance(day, listed)} later`,
    formatScore(now.score),
  );
}

function distance(from: string, to: string): string {
  const days = Math.round((Date.parse(to) - Date.parse(from)) / DAY);
  if (days < 60) {
    return count(days, 'day');
  }
  return days < 730 ? count(Math.round(days / 30.44), 'month') : count(Math.round(days / 365.25), 'year');
}
