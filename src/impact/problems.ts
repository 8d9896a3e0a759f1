import { ECOSYSTEM_NAMES, findEcosystem } from '../ecosystems';
import { ecosystemsHeldBy } from '../ecosystems/dependencyFiles';
import type { EcosystemName } from '../model/findings';
import type { ListedPackage } from '../model/impact';
import type { Inventory, Project } from '../model/inventory';
import { memoizeLast } from '../base/memoizeLast';
import { isFailure, type Problem } from '../model/problems';
import type { AdvisoriesOfId } from '../advisories/find';
import type { InputState } from '../scan/snapshot';
import { isAcceptedGap } from '../model/project';
import { findCopies } from './copies';

// The problems that rule out "not affected" and "not used".

interface Comparison {
  readonly found: AdvisoriesOfId;
  readonly listed: readonly ListedPackage[];
  /** The other packages of the advisories that list the id as related. */
  readonly related: readonly ListedPackage[];
  readonly inventory: Inventory;
  readonly inputs: InputState;
  /** Those of the listed packages that the project uses, and that could not be compared. */
  readonly unknown: readonly Problem[];
  readonly isAffected: boolean;
}

/** The most useful cause comes first. */
export function blockingProblems(comparison: Comparison): Problem[] {
  const { found, listed, related, inventory, inputs, unknown, isAffected } = comparison;
  if (inputs.isLoading) {
    return [{ code: 'project-loading', severity: 'warning' }];
  }
  const blockers = [
    ...unknown,
    ...findCopies([...listed, ...related], inventory),
    ...missingAdvisories(found, listed, inventory),
  ];
  // A finding needs neither an advisory nor a dependency file.
  const basics = blockers.length > 0 || isAffected ? [] : nothingToCompare(listed, inventory, inputs);
  return [...blockers, ...basics, ...projectGaps([...listed, ...related], inventory), ...inputs.problems].map(
    (blocker) => (isFailure(blocker) ? blocker : { ...blocker, severity: 'warning' }),
  );
}

/** The ecosystems that the projects use, or may use beyond what is known of them. */
export const affectedEcosystems = memoizeLast(({ packages, projects }: Inventory): EcosystemName[] => {
  const used = new Set([
    ...packages.map(({ ecosystem }) => ecosystem),
    ...projects
      .filter(({ completeness }) => completeness !== 'complete')
      .flatMap(({ ecosystem }) => ecosystemsHeldBy(ecosystem)),
  ]);
  return ECOSYSTEM_NAMES.filter((ecosystem) => used.has(ecosystem));
});

function missingAdvisories(
  { isComplete, isWithheld, databases, failure }: AdvisoriesOfId,
  listed: readonly ListedPackage[],
  inventory: Inventory,
): Problem[] {
  if (isWithheld) {
    return [{ code: 'osv-not-asked', severity: 'warning' }];
  }
  const isCovered =
    databases.length > 0 &&
    affectedEcosystems(inventory).every((used) => databases.some(({ ecosystem }) => ecosystem === used));
  return isComplete || (isCovered && (listed.length > 0 || failure?.isOffline))
    ? []
    : [
        {
          code: 'packages-unavailable',
          severity: 'warning',
          cause: failure?.cause ?? '',
          isOffline: failure?.isOffline,
        },
      ];
}

function nothingToCompare(
  listed: readonly ListedPackage[],
  { files }: Inventory,
  inputs: InputState,
): Problem[] {
  const ecosystems = [...new Set(listed.map(({ ecosystem }) => ecosystem))];
  if (listed.length === 0) {
    return [{ code: 'no-package-listed', severity: 'warning' }];
  }
  if (!ECOSYSTEM_NAMES.some((known) => ecosystems.includes(known))) {
    return [{ code: 'ecosystem-not-checked', severity: 'warning', ecosystems }];
  }
  return files.length + inputs.problems.length === 0
    ? [{ code: 'no-dependency-files', severity: 'warning' }]
    : [];
}

/** The problems of each project that may install one of the packages without showing it. */
function projectGaps(listed: readonly ListedPackage[], { projects }: Inventory): Problem[] {
  return projects.flatMap((project) => {
    const held = ecosystemsHeldBy(project.ecosystem);
    const wanted = listed.filter(({ ecosystem }) => held.includes(ecosystem));
    const toolchain = findEcosystem(project.ecosystem)?.names.toolchain;
    const [file] = wanted.some(({ name }) => toolchain?.includes(name)) ? project.files : [];
    const unknownToolchain: Problem[] = file
      ? [{ code: 'go-version-unknown', severity: 'warning', file }]
      : [];
    const gaps = mayHideAny(project, wanted) ? project.problems.filter(({ isUnread }) => isUnread) : [];
    return [...unknownToolchain, ...gaps];
  });
}

function mayHideAny({ completeness, reason, graph }: Project, wanted: readonly ListedPackage[]): boolean {
  // An environment has one version of a package, so a pin settles that package, and no other.
  return reason === 'pins-only'
    ? wanted.some(({ name }) => graph.find(name, null).length === 0)
    : wanted.length > 0 && completeness !== 'complete' && !isAcceptedGap(reason);
}
