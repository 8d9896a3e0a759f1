import { uniqBy } from 'es-toolkit';
import { type Finding, findingIds, isCounted, type LocatedFinding, UNKNOWN_USAGE } from '../model/findings';

// A service tracks its findings itself, so they keep their own records and are never merged with each other.

type Place = Pick<LocatedFinding, 'ecosystem' | 'version' | 'file' | 'line' | 'stale'>;

export function serviceFinding(finding: Finding, place?: Place): LocatedFinding {
  return {
    ...finding,
    origin: 'service',
    scanners: [finding.vendor ?? 'service'],
    matches: [],
    aliases: finding.cveIds.filter((id) => id !== finding.advisoryId),
    ecosystem: place?.ecosystem ?? null,
    version: place?.version ?? null,
    fixedVersions: [],
    fixedVersion: null,
    cvss: null,
    informational: null,
    usage: UNKNOWN_USAGE,
    file: place?.file ?? null,
    line: place?.line ?? null,
    reports: [],
    suppressed: null,
    outdated: null,
    stale: place?.stale ?? null,
  };
}

function mergeKeys(located: LocatedFinding): string[] {
  const { file, line } = located;
  return [
    located.id,
    ...(line === null ? [] : findingIds(located).map((id) => `${file ?? ''}\n${line}\n${id}`)),
  ];
}

/**
 * One list of both. A finding that both have stays the project's, which knows its fix, and gains the
 * service's scanner and score. It replaces one of the service's only: the others are on other assets.
 */
export function withServiceFindings(
  own: readonly LocatedFinding[],
  tracked: readonly LocatedFinding[],
): readonly LocatedFinding[] {
  if (tracked.length === 0) {
    return own;
  }
  const all = [...own];
  const positions = new Map(own.flatMap((each, position) => mergeKeys(each).map((key) => [key, position])));
  for (const theirs of uniqBy(tracked, (finding) => finding.id)) {
    const position = mergeKeys(theirs).flatMap((key) => positions.get(key) ?? [])[0] ?? -1;
    const counterpart = own[position];
    if (counterpart && counterpart === all[position] && isCounted(counterpart) && isCounted(theirs)) {
      all[position] = {
        ...counterpart,
        scores: theirs.scores,
        scanners: [...new Set([...counterpart.scanners, ...theirs.scanners])],
      };
    } else if (counterpart?.id !== theirs.id) {
      all.push(theirs);
    }
  }
  return all;
}
