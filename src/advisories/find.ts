import { minBy, uniqBy } from 'es-toolkit';
import type { OsvAdvisory } from '../model/advisory';
import { isKind } from '../base/errors';
import type { EcosystemName } from '../model/findings';
import { isCveId } from '../model/ids';
import { indexBy } from '../base/lists';
import type { PackageName, PackageVersion } from './affected';
import { privateMatcher } from '../inventory/privateMatcher';
import { advisoryKeys, packageNameKey } from '../ecosystems/names';
import { readDatabase, relatedKey } from './database/database';
import { AdvisoryDatabases } from './database/databases';
import type { Problem } from '../model/problems';
import { findStaleAnswers, staleAnswerProblems, updateOldDatabases } from './age';
import { askOsvAbout } from './askOsv';
import type { MatchOptions } from './match';
import type { NotCheckedReason } from './matchResult';
import { type AdvisoryContext, askInBatches, type OsvClient, type OsvFailure } from './osvApi';
import type { PrivateName } from '../model/inventory';

export interface AdvisoriesOfId {
  /** Without withdrawn ones. */
  readonly advisories: readonly OsvAdvisory[];
  /** Those of other vulnerabilities that list the id as related. */
  readonly related?: readonly OsvAdvisory[];
  /** The list is complete for these ecosystems, as their local databases were read. */
  readonly databases: readonly { readonly ecosystem: string; readonly asOf: number }[];
  /** OSV answered, so the list is complete for every ecosystem. */
  readonly isComplete: boolean;
  /** OSV could have said more, and the caller did not let the id be sent. */
  readonly isWithheld?: boolean;
  /** Why OSV's answer is missing or expired. */
  readonly failure?: OsvFailure;
  /** When OSV last confirmed the oldest advisories that were used. Absent if none were. */
  readonly asOf?: number;
  /** Those about the age of the advisories. */
  readonly problems: readonly Problem[];
}

export interface AdvisoriesOfPackage {
  /** For all versions, without withdrawn ones. */
  readonly advisories: readonly OsvAdvisory[];
  /** Why the list may lack some. */
  readonly notChecked?: NotCheckedReason;
}

/**
 * The advisories that have this id or alias. Only ids are sent to OSV.
 * @param ecosystems Those that matter to the caller. If each has a local database, and one of the
 * databases knows the id, nothing is sent.
 */
export async function advisoriesFor(
  context: AdvisoryContext,
  id: string,
  ecosystems?: readonly EcosystemName[],
  { maxAgeDays, askOsv = true }: { maxAgeDays?: number; askOsv?: boolean } = {},
): Promise<AdvisoriesOfId> {
  const oldDatabases = await updateOldDatabases(context, ecosystems ?? [], maxAgeDays);
  const local = findInDatabases(context, id);
  const isEnough =
    local.advisories.length > 0 &&
    ecosystems?.every((wanted) => local.databases.some(({ ecosystem }) => ecosystem === wanted));
  const remote: Omit<AdvisoriesOfId, 'databases'> =
    isEnough || !askOsv
      ? { advisories: [], isComplete: false, isWithheld: !isEnough, problems: [] }
      : await findInOsv(context.osv, id, maxAgeDays);
  const all = uniqBy([...local.advisories, ...remote.advisories], (advisory) => advisory.id);
  const found = {
    ...remote,
    advisories: all.filter(({ withdrawn }) => !withdrawn),
    related: uniqBy([...(local.related ?? []), ...(remote.related ?? [])], (advisory) => advisory.id).filter(
      ({ withdrawn }) => !withdrawn,
    ),
    databases: local.databases,
  };
  if (remote.isComplete) {
    return found;
  }
  const used = local.databases.filter(
    ({ ecosystem }) => ecosystems?.some((each) => each === ecosystem) ?? true,
  );
  return {
    ...found,
    asOf: minBy(used, ({ asOf }) => asOf)?.asOf,
    problems: [...oldDatabases, ...remote.problems],
  };
}

function findInDatabases(
  { home, log }: AdvisoryContext,
  id: string,
): Pick<AdvisoriesOfId, 'advisories' | 'related' | 'databases'> {
  const databases = new AdvisoryDatabases(home, log);
  try {
    const found = databases.withId(id);
    return {
      advisories: found.flatMap(({ advisories }) => advisories),
      related: databases.withId(relatedKey(id)).flatMap(({ advisories }) => advisories),
      databases: found.map(({ ecosystem, asOf }) => ({ ecosystem, asOf })),
    };
  } finally {
    databases.close();
  }
}

/** A CVE's own record has mostly git commits. The package ranges are in the records of its aliases. */
async function findInOsv(
  osv: OsvClient,
  id: string,
  maxAgeDays: number | undefined,
): Promise<Omit<AdvisoriesOfId, 'databases'>> {
  const getEntries = (ids: string[]): ReturnType<OsvClient['getEntries']> => osv.getEntries(ids);
  const own = (await askInBatches([id], getEntries))(id);
  const aliases = own.value?.aliases.filter((alias) => !isCveId(alias)) ?? [];
  const same = [own, ...aliases.map(await askInBatches(aliases, getEntries))];
  const advisories = same.flatMap(({ value }) => value?.advisory ?? []);
  // OSV lists a relation in both records.
  const relatedIds = advisories
    .flatMap(({ related = [] }) => related)
    .filter((each) => !isCveId(each) && each !== id && !aliases.includes(each));
  const others = relatedIds.map(await askInBatches(relatedIds, getEntries));
  const answers = [...same, ...others];
  return {
    advisories,
    related: others.flatMap(({ value }) => value?.advisory ?? []),
    isComplete: answers.every(({ value }) => value),
    failure: answers.find(({ failure }) => failure)?.failure,
    asOf: minBy(
      answers.flatMap(({ fetchedAt }) => fetchedAt ?? []),
      Number,
    ),
    problems: staleAnswerProblems(findStaleAnswers(answers), maxAgeDays),
  };
}

/** All known advisories of one package: from its ecosystem's database, or else by sending its name to OSV. */
export async function advisoriesOfPackage(
  context: AdvisoryContext,
  used: PackageName,
  { askOsv, privatePackages }: MatchOptions,
): Promise<AdvisoriesOfPackage> {
  return (await advisoriesOfPackages(context, [used], { maySend: () => askOsv, privatePackages }))(used);
}

/** As `advisoriesOfPackage`, with one batch of requests for all. */
export async function advisoriesOfPackages(
  { home, osv }: AdvisoryContext,
  packages: readonly PackageName[],
  {
    maySend,
    privatePackages,
  }: { maySend: (used: PackageName) => boolean; privatePackages: readonly PrivateName[] },
): Promise<(used: PackageName) => AdvisoriesOfPackage> {
  const isPrivate = privateMatcher(privatePackages);
  const stored = new Map(
    [...indexBy(packages, ({ ecosystem }) => [ecosystem])].map(([ecosystem, some]) => [
      ecosystem,
      readPackages(home, ecosystem, some),
    ]),
  );
  const withoutOsv = (used: PackageName): AdvisoriesOfPackage | undefined => {
    const local = stored.get(used.ecosystem)?.(used);
    if (local ?? isPrivate(used)) {
      return local ?? { advisories: [], notChecked: { cause: 'private' } };
    }
    return maySend(used)
      ? undefined
      : { advisories: [], notChecked: { cause: 'no-database', isOffline: false } };
  };
  const anyVersion = ({ ecosystem, name }: PackageName): PackageVersion => ({
    ecosystem,
    name,
    version: null,
  });
  const fromOsv = await askOsvAbout(osv, packages.filter((used) => !withoutOsv(used)).map(anyVersion));
  return (used) => {
    const { advisories, notChecked } = withoutOsv(used) ?? fromOsv(anyVersion(used));
    return { advisories, notChecked };
  };
}

/** Undefined if the ecosystem has no database. */
function readPackages(
  home: string,
  ecosystem: EcosystemName,
  packages: readonly PackageName[],
): ((used: PackageName) => AdvisoriesOfPackage) | undefined {
  try {
    const keys = [...new Set(packages.map(({ name }) => packageNameKey(ecosystem, name)))];
    const byKey = readDatabase(
      home,
      ecosystem,
      (database) => new Map(keys.map((key) => [key, database.ofPackage(advisoryKeys(ecosystem, key))])),
    );
    return byKey && (({ name }) => ({ advisories: byKey.get(packageNameKey(ecosystem, name)) ?? [] }));
  } catch (error) {
    if (!isKind(error, 'storage')) {
      throw error;
    }
    return () => ({ advisories: [], notChecked: { cause: 'database-failed', detail: error.message } });
  }
}
