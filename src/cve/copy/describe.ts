import { describeCopySource } from '../../model/copySource';
import { affectsVerdict, SOURCE_NAMES, sourceTitle } from '../../model/sources';
import { formatDay } from '../../base/time';
import { count, formatNumber } from '../../model/wording';
import type { CopyInfo } from './store/copy';
import type { SyncResult } from './sync';

/** "49,620 CVEs from the public feeds, as of 2026-08-16 (31 MB)". */
export function describeCopy(info: CopyInfo): string {
  const { count: amount, source, asOf, bytes } = info;
  const missingFeeds = describeMissingFeeds(info);
  return `${count(amount, 'CVE')} from ${describeCopySource(source)}, as of ${formatDay(asOf)} (${formatNumber(Math.ceil(bytes / 1e6))} MB)${missingFeeds && `, ${missingFeeds}`}`;
}

/** "without KEV and EPSS", or nothing. A search leaves out the CVEs that only these would have made match. */
export function describeMissingFeeds({ missing }: CopyInfo): string {
  const titles = SOURCE_NAMES.filter(affectsVerdict)
    .filter((name) => missing.includes(name))
    .map((name) => sourceTitle(name));
  return titles.length > 0 ? `without ${new Intl.ListFormat('en').format(titles)}` : '';
}

/** @param serviceUrl Of the service that the download would come from. */
export function describeReplacement(info: CopyInfo, serviceUrl: string | undefined): string {
  return `The offline copy has ${describeCopy(info)}. A download from ${describeCopySource(serviceUrl ?? 'feeds')} replaces it.`;
}

export function describeSync({ info, changed }: SyncResult): string {
  return `The offline copy ${changed ? 'now has' : 'is up to date:'} ${describeCopy(info)}.`;
}
