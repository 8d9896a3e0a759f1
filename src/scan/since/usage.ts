import path from 'node:path';
import { escapeRegExp, memoize, once } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import { MIB } from '../../base/sizes';
import type { CodeUsage, UsageSite } from '../../model/codeUsage';
import type { RatedFinding } from '../../model/findings';
import { LOCAL_DISK } from '../../workspace/disk';
import { tryStat } from '../../workspace/paths';
import type { Snapshot } from '../snapshot';
import type { Earlier } from './counterparts';
import { type MergeBaseFiles, tryRead } from './mergeBaseFiles';

const MAX_SOURCE_BYTES = 16 * MIB;
const NOT_IMPORTED: CodeUsage = { kind: 'not-imported', sites: [], fileCount: 0 };

/**
 * Only the source on the disk is searched. An earlier finding gets the usage that it has now, unless the change
 * has added every site of it.
 */
export function withEarlierUsage(
  earlier: Snapshot,
  traced: ReadonlyMap<RatedFinding, Earlier>,
  mergeBase: MergeBaseFiles,
): Snapshot {
  const wasThere = siteTest(mergeBase, earlier.options.roots);
  const usages = new Map<RatedFinding, CodeUsage>();
  for (const [{ codeUsage }, { counterpart }] of traced) {
    if (codeUsage && counterpart) {
      const isOlder = codeUsage.sites.length === 0 || codeUsage.sites.some(wasThere);
      usages.set(counterpart, isOlder ? codeUsage : NOT_IMPORTED);
    }
  }
  return { ...earlier, findings: earlier.findings.map((each) => ({ ...each, codeUsage: usages.get(each) })) };
}

/** Whether the name at a site was in its file at the merge base, or in a file that may have moved there. */
function siteTest(mergeBase: MergeBaseFiles, roots: readonly string[]): (site: UsageSite) => boolean {
  const changedByName = once(() =>
    indexBy(
      roots.flatMap((root) => mergeBase.changedBelow(root)),
      (file) => [path.basename(file)],
    ),
  );
  const textThen = memoize((file: string) => tryRead(mergeBase, file, MAX_SOURCE_BYTES) ?? '');
  const linesNow = memoize((file: string) => tryRead(LOCAL_DISK, file, MAX_SOURCE_BYTES)?.split('\n'));
  return ({ file, line, column, length }) => {
    const entry = mergeBase.entryOf(file);
    if (entry?.isChanged === false) {
      return true;
    }
    const name = linesNow(file)?.[line - 1]?.slice(column, column + length);
    const pattern = new RegExp(`(?<![\\w-])${escapeRegExp(name ?? '')}(?![\\w-])`);
    const files = entry
      ? [file]
      : (changedByName().get(path.basename(file)) ?? []).filter((each) => !tryStat(each));
    return Boolean(name) && files.some((each) => pattern.test(textThen(each)));
  };
}
