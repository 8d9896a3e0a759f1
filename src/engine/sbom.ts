import path from 'node:path';
import { LensError } from '../base/errors';
import { describeProblem, isFailure } from '../model/problems';
import { applyGate } from '../scan/gate';
import { checksDependencies } from '../scan/options';
import { JUSTIFICATIONS } from '../model/decisions';
import { isCounted } from '../model/findings';
import type { Project } from '../model/inventory';
import { type DecidedFinding, toCycloneDx } from '../reports/write/cycloneDx';
import type { Snapshot } from '../scan/snapshot';
import { EntryMatcher } from '../suppressions/entryMatcher';
import type { Reviewed } from '../suppressions/reviewed';
import { isInside, showPathFrom } from '../workspace/paths';

/** The projects of an SBOM. One that lies among other projects describes them, perhaps as they once were. */
export function sbomProjects({ inventory: { projects } }: Snapshot): Project[] {
  const own = projects.filter(({ ecosystem }) => ecosystem !== null);
  return projects.filter(
    ({ ecosystem, folder }) => ecosystem !== null || !own.some((other) => isInside(other.folder, folder)),
  );
}

/** The text of the scanned projects' SBOM. */
export function exportSbom(snapshot: Snapshot, withFindings: boolean): string {
  const { base, locations, roots, policies } = snapshot.options;
  const [first, second] = locations;
  const projects = sbomProjects(snapshot);
  if (projects.length === 0) {
    throw new LensError('not-found', 'No dependency file was found, so there is no SBOM.');
  }
  const matcher = new EntryMatcher(snapshot.review.entries, roots, policies);
  const findings = snapshot.findings
    .filter((rated) => isCounted({ ...rated, suppressed: null }))
    .map((rated) => ({ ...rated, statement: findStatement(matcher.countingEntries(rated)) }));
  const document = toCycloneDx({
    name: path.basename((second ? base : first?.path) ?? '') || 'project',
    projects,
    findings: withFindings ? findings : undefined,
    showPath: showPathFrom(base ?? first?.path),
  });
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** As `exportSbom`, for a caller with no exit status. Fails with a `LensError` if findings may be missing. */
export function exportWholeSbom(snapshot: Snapshot, withFindings: boolean): string {
  const [gap] = withFindings
    ? applyGate(snapshot, undefined).problems.filter((each) => isFailure(each) && !each.isUnread)
    : [];
  if (gap || (withFindings && !checksDependencies(snapshot.options))) {
    const cause = gap ? describeProblem(gap) : 'Check the dependencies first.';
    throw new LensError('bad-input', `Nothing was exported, as findings may be missing. ${cause}`);
  }
  return exportSbom(snapshot, withFindings);
}

/** The reason of an OpenVEX statement starts with its justification, if it has one. */
function findStatement(entries: readonly Reviewed[]): DecidedFinding['statement'] {
  const { entry } = entries.find((each) => each.entry.format === 'openVex') ?? {};
  return (
    entry && {
      isFixed: entry.fixed,
      justification: JUSTIFICATIONS.find((each) => entry.reason?.startsWith(each)),
    }
  );
}
