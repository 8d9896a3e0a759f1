import { LensError } from '../base/errors';
import { type EcosystemName, UNKNOWN_USAGE } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import { isComparable } from '../ecosystems/versions';
import { FindingAnswers } from './answers';
import { NO_REVIEW, type ScanPorts } from './host';
import type { ScanOptions } from './options';
import { checkInventory } from './origins/dependencies';
import { Steps } from './steps';
import { findEcosystem } from '../ecosystems';
import { EMPTY_INVENTORY } from '../model/inventory';
import { homedir } from 'node:os';
import { findPrivateNames, listRegistryUsers } from '../inventory/privateNames';
import { privateMatcher } from '../inventory/privateMatcher';
import { advisoriesOfPackages } from '../advisories/find';
import type { PrivateName } from '../model/inventory';
import type { Snapshot } from './snapshot';

export interface WantedPackage {
  readonly ecosystem: EcosystemName;
  readonly name: string;
  readonly version: string;
}

/** The findings of a project that has only this package. No project file is read, and no ignore file applies. */
export async function checkPackage(
  context: ScanPorts,
  wanted: WantedPackage,
  { scoring, privatePackages }: Pick<ScanOptions, 'scoring' | 'privatePackages'>,
): Promise<FindingsList> {
  requireExact(wanted);
  const options: ScanOptions = {
    locations: [],
    roots: [],
    base: undefined,
    dependencies: 'osv',
    scoring,
    privatePackages,
  };
  const packages = [{ ...wanted, ...UNKNOWN_USAGE, file: '', line: 1, unchecked: null }];
  const contributions = [await checkInventory(context, { ...EMPTY_INVENTORY, packages }, options)];
  const answers = new FindingAnswers(context.host);
  const loaded = {
    options,
    contributions,
    answers,
    fileProblems: [],
    review: NO_REVIEW,
    codeUsage: new Map(),
  };
  const steps = new Steps();
  // An answer can name an alias, which is then looked up too.
  const nextIds = (): string[] => answers.nextIds(steps.unrated(loaded), () => true, false);
  for (let ids = nextIds(); ids.length > 0; ids = nextIds()) {
    await answers.fetch(ids, { depth: 'verdict', isLive: false });
  }
  return steps.result(loaded);
}

/**
 * The name under which advisories know a package, which for a Go import path is its module's. Undefined if
 * it can be one of several, and no advisory names any of them.
 */
export async function findAdvisoryName(
  context: ScanPorts,
  wanted: WantedPackage,
  privatePackages: readonly PrivateName[],
): Promise<string | undefined> {
  requireExact(wanted);
  const { ecosystem } = wanted;
  const names = findEcosystem(ecosystem)?.names.enclosingNames?.(wanted.name) ?? [wanted.name];
  if (names.length === 1) {
    return names[0];
  }
  // A part of a private name is private too.
  const isPrivate = privateMatcher(privatePackages)(wanted);
  const candidates = names.map((name) => ({ ecosystem, name }));
  const lookUp = await advisoriesOfPackages(context, candidates, {
    maySend: () => !isPrivate,
    privatePackages,
  });
  const known = candidates.find((each) => lookUp(each).advisories.length > 0);
  // The check of a private name says why it was not sent.
  return (
    known?.name ?? (isPrivate && candidates.some((each) => lookUp(each).notChecked) ? wanted.name : undefined)
  );
}

/** What the scanned projects, and the tools' settings in the checked folders, call private in an ecosystem. */
export async function findProjectPrivateNames(
  { inventory, options }: Snapshot,
  ecosystem: EcosystemName,
): Promise<readonly PrivateName[]> {
  const users = listRegistryUsers(inventory.projects).filter((user) => user.ecosystem === ecosystem);
  // A project may have no package of this ecosystem yet, and without a folder the user's own settings still count.
  const folders = new Set([...options.roots, ...inventory.projects.map(({ folder }) => folder), homedir()]);
  return (
    await findPrivateNames([
      ...users,
      ...[...folders].map((folder) => ({ ecosystem, folder, dependencies: [] })),
    ])
  ).names;
}

function requireExact({ ecosystem, name, version }: WantedPackage): void {
  const { names, versions } = findEcosystem(ecosystem) ?? {};
  // No advisory matches a name in another form, which would read as a clean result.
  if (names && !names.form.test(name)) {
    throw new LensError(
      'bad-input',
      `That is not a package name in ${ecosystem}. Example: ${names.example}.`,
    );
  }
  // npm and Cargo read "4.17" as a range.
  const isShort = versions?.isStrictSemver && !/^v?\d+\.\d+\.\d/.test(version);
  if (isShort || /\.x$/i.test(version) || !isComparable(ecosystem, version)) {
    throw new LensError(
      'bad-input',
      'Give one exact version, such as 1.2.3. A range, a tag or a commit cannot be checked.',
    );
  }
}
