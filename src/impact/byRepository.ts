import type { LocatedFinding } from '../model/findings';
import type { Problem } from '../model/problems';
import type { Snapshot } from '../scan/snapshot';
import { isInside } from '../workspace/paths';

/**
 * The part of a scan that is about one of its paths. A problem that names no file concerns every part.
 * @param place Null gives the findings that are in no local file and no report, as a service's can be.
 * @param unread Why the path was not scanned.
 */
export function narrowSnapshot(
  snapshot: Snapshot,
  place: string | null,
  unread: readonly Problem[] = [],
): Snapshot {
  const { inventory, inputs, findings, options } = snapshot;
  const isInPlace = (file: string): boolean => place !== null && isInside(file, place);
  const projects = inventory.projects.filter(({ files }) => files.some(isInPlace));
  const ownFiles = new Set(projects.flatMap(({ files }) => files));
  const isHere = ({ file }: { readonly file?: string }): boolean =>
    file === undefined || ownFiles.has(file) || isInPlace(file);
  const isFoundHere = ({ file, reports }: LocatedFinding): boolean =>
    place === null
      ? file === null && reports.length === 0
      : (file ? [file, ...reports] : reports).some((each) => isHere({ file: each }));
  return {
    ...snapshot,
    options: { ...options, locations: options.locations.filter(({ path }) => path === place) },
    findings: findings.filter(isFoundHere),
    inputs: { ...inputs, problems: [...unread, ...inputs.problems.filter(isHere)] },
    inventory: {
      ...inventory,
      projects,
      packages: projects.flatMap(({ packages }) => packages),
      files: inventory.files.filter(isHere),
      problems: inventory.problems.filter(isHere),
    },
  };
}
