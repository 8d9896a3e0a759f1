import { INCLUDED_KIND, kindOfFile } from '../../ecosystems/dependencyFiles';
import { isClosed, type RatedFinding } from '../../model/findings';
import { isAtLeast, mostUrgentFirst } from '../../model/verdict';
import type { Hit, Mark, Vulnerable } from '../../inventory/markTypes';
import { inSlices } from '../../base/slices';

export interface MarkedFinding extends RatedFinding, Omit<Hit, 'index'> {}

export interface RatedMark extends Mark {
  /** Worst first, the suppressed among them. */
  readonly findings: readonly MarkedFinding[];
}

/** The editor shows no more diagnostics than this in one file. */
export const MAX_MARKED_PACKAGES = 1000;

interface Group {
  readonly vulnerable: Vulnerable & { readonly fixes: (readonly string[])[]; urgent: number };
  readonly findings: RatedFinding[];
}

/**
 * Gathers the findings on each package, for the worker to place. `crowded` names the files over the limit.
 * @param findings Worst first, so that the limit leaves out the least severe.
 */
export async function groupByPackage(
  findings: readonly RatedFinding[],
): Promise<{ groups: Group[]; overLimit: Set<string> }> {
  const groups: Group[] = [];
  const overLimit = new Set<string>();
  const byFile = new Map<string, Map<string, Group>>();
  for await (const rated of inSlices(findings)) {
    const { file, version, suppressed, fixedVersions } = rated;
    const name = rated.packageName;
    // A requirements file can include one of any name.
    const mayBeIncluded = rated.ecosystem === INCLUDED_KIND.ecosystem && rated.line !== null;
    if (
      !file ||
      !name ||
      rated.outdated ||
      isClosed(rated) ||
      !(byFile.has(file) || kindOfFile(file) || mayBeIncluded)
    ) {
      continue;
    }
    // npm audit names no version. With no line either, the lockfile no longer has an affected one.
    if (version === null && rated.line === null && kindOfFile(file)?.role === 'lockfile') {
      continue;
    }
    const inFile = byFile.get(file) ?? new Map<string, Group>();
    const key = [name, version].join(' ');
    let group = inFile.get(key);
    if (!group && inFile.size === MAX_MARKED_PACKAGES) {
      overLimit.add(file);
      continue;
    }
    if (!group) {
      group = {
        vulnerable: { index: groups.length, file, name, version, fixes: [], urgent: 0 },
        findings: [],
      };
      groups.push(group);
      byFile.set(file, inFile.set(key, group));
    }
    group.findings.push(rated);
    if (!suppressed) {
      group.vulnerable.fixes.push(fixedVersions);
      group.vulnerable.urgent += Number(isAtLeast(rated.assessment.verdict, 'likely'));
    }
  }
  return { groups, overLimit };
}

export async function rateMarks(marks: readonly Mark[], groups: readonly Group[]): Promise<RatedMark[]> {
  const rated: RatedMark[] = [];
  for await (const mark of inSlices(marks)) {
    const findings = mark.hits.flatMap(({ index, ...hit }) =>
      (groups[index]?.findings ?? []).map((finding) => ({ ...hit, ...finding })),
    );
    rated.push({ ...mark, findings: findings.sort(mostUrgentFirst) });
  }
  return rated;
}
