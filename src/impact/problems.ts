import { ECOSYSTEM_NAMES } from '../ecosystems';
import type { EcosystemName } from '../model/findings';
import type { ListedPackage } from '../model/impact';
import type { Inventory, InventoryFile } from '../model/inventory';
import { memoizeLast } from '../base/memoizeLast';
import { isFailure, type Problem } from '../model/problems';
import type { AdvisoriesOfId } from '../advisories/find';
import type { InputState } from '../scan/snapshot';

// The problems that rule out "not affected" and "not used".

/** The files of these tools list packages of other ecosystems. */
const ECOSYSTEMS_BY_TOOL = new Map<string | null, readonly string[]>([
  [null, ECOSYSTEM_NAMES],
  ['Bazel', ECOSYSTEM_NAMES],
  ['CycloneDX', ECOSYSTEM_NAMES],
  ['Conda', ['PyPI']],
]);

/** The Go vulnerability database's names for Go itself. */
const GO_ITSELF = ['stdlib', 'toolchain'];

interface Comparison {
  readonly found: AdvisoriesOfId;
  readonly listed: readonly ListedPackage[];
  readonly inventory: Inventory;
  readonly inputs: InputState;
  /** Those of the listed packages that the project uses, and that could not be compared. */
  readonly unknown: readonly Problem[];
  readonly isAffected: boolean;
}

/** The most useful cause comes first. */
export function blockingProblems(comparison: Comparison): Problem[] {
  const { found, listed, inventory, inputs, unknown, isAffected } = comparison;
  if (inputs.isLoading) {
    return [{ code: 'project-loading', severity: 'warning' }];
  }
  const blockers = [...unknown, ...missingAdvisories(found, listed, inventory)];
  // A finding needs neither an advisory nor a dependency file.
  const basics = blockers.length > 0 || isAffected ? [] : nothingToCompare(listed, inventory, inputs);
  return [...blockers, ...basics, ...unreadFiles(listed, inventory), ...inputs.problems].map((blocker) =>
    isFailure(blocker) ? blocker : { ...blocker, severity: 'warning' },
  );
}

/** The ecosystems that the project uses, or may use in a file that was not read. */
export const affectedEcosystems = memoizeLast(({ packages, files }: Inventory): EcosystemName[] => {
  const used = new Set([
    ...packages.map(({ ecosystem }) => ecosystem),
    ...files.filter(({ status }) => status !== 'read').flatMap(ecosystemsIn),
  ]);
  return ECOSYSTEM_NAMES.filter((ecosystem) => used.has(ecosystem));
});

function ecosystemsIn({ ecosystem }: InventoryFile): readonly string[] {
  return ECOSYSTEMS_BY_TOOL.get(ecosystem) ?? [ecosystem ?? ''];
}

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

function unreadFiles(listed: readonly ListedPackage[], { files, problems }: Inventory): Problem[] {
  const ecosystems = new Set(listed.map(({ ecosystem }) => ecosystem));
  const relevant = files.filter((file) => ecosystemsIn(file).some((held) => ecosystems.has(held)));
  const unread = new Set(relevant.filter(({ status }) => status !== 'read').map(({ file }) => file));
  const namesGo = listed.some(({ ecosystem, name }) => ecosystem === 'Go' && GO_ITSELF.includes(name));
  return [
    ...relevant
      .filter(({ ecosystem }) => namesGo && ecosystem === 'Go')
      .map(({ file }): Problem => ({ code: 'go-version-unknown', severity: 'warning', file })),
    ...problems.filter(({ file = '', isUnread }) => isUnread && unread.has(file)),
  ];
}
