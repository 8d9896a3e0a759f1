import path from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import type { Decision } from '../model/decisions';
import type { LocatedFinding, ScannerMatch } from '../model/findings';
import type { Problem } from '../model/problems';
import { withoutStamps } from './dates';
import type { ScannedPackage } from './format';
import { KINDS } from './kinds';
import { dependencyCheckPurl, grypeName, isGrypeRegex } from './packages';
import type { ScopeMatcher } from './scope';
import type { DatedEntry, EntryMismatch, Reviewed } from './reviewed';
import { ignoreFileHome, toScannedPackage, findScannedFolder, type Scanner, findScanner } from './scanners';
import { isInside } from '../workspace/paths';

/**
 * For each scanner that reported a finding and will apply none of its own entries for it, why not.
 * @param entries Those that cover the finding.
 */
export function findMismatches(
  finding: LocatedFinding,
  entries: readonly Reviewed[],
  matcher: ScopeMatcher,
): [Reviewed, Problem<'unmatched-entry'>][] {
  return finding.matches.flatMap((match) => {
    const scanner = findScanner(finding, match);
    if (!scanner) {
      return [];
    }
    const own = entries.filter(({ entry }) => scanner.formats.includes(entry.format));
    const unmatched = own.flatMap((reviewed): [Reviewed, Problem<'unmatched-entry'>][] => {
      const { entry, file, line, id, occurrence } = reviewed;
      const mismatch =
        fileMismatch(entry, scanner, findScannedFolder(finding, match)) ??
        idMismatch(entry, scanner, match) ??
        packageMismatch(entry, toScannedPackage(finding, match), matcher);
      const { tool } = KINDS[entry.format];
      const place = { file, line, id, occurrence };
      return mismatch
        ? [[reviewed, { code: 'unmatched-entry', severity: 'note', tool, ...place, ...mismatch }]]
        : [];
    });
    return unmatched.length === own.length ? unmatched : [];
  });
}

/** The decision that an entry records, to write it again in a form that its scanner matches. */
export function toDecision({ id, reason, expires, scope, suppressed_at }: Reviewed): Decision {
  return {
    resolution: { kind: 'risk-accepted' },
    reason: withoutStamps(reason ?? '') || `Same as ${id}`,
    expires,
    scope: scope.length > 0 ? 'package' : 'all',
    day: suppressed_at ?? undefined,
  };
}

function fileMismatch(
  entry: DatedEntry,
  { looksIn }: Scanner,
  scanned: string | undefined,
): EntryMismatch | undefined {
  const isBelowScanned = scanned !== undefined && isInside(path.dirname(ignoreFileHome(entry)), scanned);
  if (looksIn === 'working-folder' && isBelowScanned) {
    return { mismatch: 'folder', spelling: entry.written };
  }
  return entry.skipped;
}

function idMismatch(entry: DatedEntry, scanner: Scanner, { id }: ScannerMatch): EntryMismatch | undefined {
  // Only Dependency-Check ignores letter case. Its regex is an entry for each id that it spells out.
  const isSame =
    entry.format === 'dependencyCheck'
      ? entry.written.toLowerCase() === id.toLowerCase()
      : entry.written === id;
  return isSame || scanner.matchesAliases || entry.includesAliases
    ? undefined
    : { mismatch: 'id', spelling: id };
}

function packageMismatch(
  { format, conditions }: DatedEntry,
  scanned: ScannedPackage | undefined,
  matcher: ScopeMatcher,
): EntryMismatch | undefined {
  if (format === 'grype' && scanned) {
    const name = grypeName(scanned);
    const written = conditions.flat().find(({ on }) => on === 'package');
    const isMatch =
      !written ||
      (isGrypeRegex(written.value) ? matcher.matchesRegex(written, name) : written.value === name);
    return isMatch
      ? undefined
      : { mismatch: 'package', spelling: isGrypeRegex(name) ? escapeRegExp(name) : name };
  }
  const purl = format === 'dependencyCheck' ? dependencyCheckPurl(scanned) : undefined;
  const written = conditions.flat().find(({ on }) => on === 'purl');
  if (!purl || !written) {
    return undefined;
  }
  const spelling = scanned?.purl ?? `${purl}@${scanned?.version ?? ''}`;
  const isMatch = written.as
    ? matcher.matchesRegex(written, spelling)
    : written.value.toLowerCase() === spelling.toLowerCase();
  return isMatch ? undefined : { mismatch: 'package', spelling };
}
