import { dayOf } from '../../core/time';
import { count, formatNumber } from '../../core/wording';
import type { CopyInfo } from '../../store/copy/copy';
import type { SyncResult } from './sync';

/** "49,620 CVEs from the public feeds, as of 2026-08-16 (31 MB)". */
export function describeCopy({ count: amount, source, asOf, bytes }: CopyInfo): string {
  const origin = source === 'feeds' ? 'the public feeds' : source === 'file' ? 'a bulk file' : source;
  return `${count(amount, 'CVE')} from ${origin}, as of ${dayOf(asOf)} (${formatNumber(Math.ceil(bytes / 1e6))} MB)`;
}

export function describeSync({ info, changed }: SyncResult): string {
  return `The offline copy ${changed ? 'now holds' : 'is up to date:'} ${describeCopy(info)}.`;
}
