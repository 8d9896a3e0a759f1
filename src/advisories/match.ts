import { memoize, minBy, partition } from 'es-toolkit';
import type { OsvAdvisory } from '../model/advisory';
import { isKind } from '../base/errors';
import type { EcosystemName } from '../model/findings';
import type { InventoryPackage, PrivateName } from '../model/inventory';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import { type AffectedStatus, listAdvisoryFixes, isAffected } from './affected';
import { privateMatcher } from '../inventory/privateMatcher';
import { advisoryKeys, packageNameKey } from '../ecosystems/names';
import { readDatabase } from './database/database';
import { staleAnswerProblems, updateOldDatabases } from './age';
import { askOsvAbout } from './askOsv';
import { missingRecordProblems, notCheckedProblems } from './matchProblems';
import type { AdvisoryMatch, MatchResult, NotCheckedReason } from './matchResult';
import type { AdvisoryContext, OsvClient } from './osvApi';
import { findEcosystem } from '../ecosystems';

export interface MatchOptions {
  /** Whether package names may be sent to OSV, for the ecosystems that have no local database. */
  readonly askOsv: boolean;
  readonly privatePackages: readonly PrivateName[];
  readonly maxAgeDays?: number;
  readonly onProgress?: (message: string) => void;
}

/** The result for one version of one package, whichever files list it. */
interface Outcome {
  readonly matches: readonly Omit<AdvisoryMatch, 'package'>[];
  readonly reason?: NotCheckedReason;
}

type Outcomes = Map<InventoryPackage, Outcome>;

/** An action on a branch or a commit has no version, which matters only if the action has an advisory. */
export function isFloating({ ecosystem, unchecked }: InventoryPackage): boolean {
  return unchecked === 'no-version' && findEcosystem(ecosystem)?.versions.isMovingTag !== undefined;
}

/** Finds the advisories that affect these packages. A failure is a problem in the result. */
export async function matchPackages(
  context: AdvisoryContext,
  packages: readonly InventoryPackage[],
  options: MatchOptions,
): Promise<MatchResult> {
  const { home, log, osv } = context;
  const { askOsv, privatePackages, maxAgeDays } = options;
  const checkable = packages.filter(
    (used) =>
      isFloating(used) ||
      (used.version !== null && (used.unchecked === null || used.unchecked === 'private')),
  );
  const outcomes: Outcomes = new Map();
  const skip = (skipped: readonly InventoryPackage[], reason: NotCheckedReason): void =>
    skipped.forEach((used) => outcomes.set(used, { matches: [], reason }));

  const ecosystems = checkable.map(({ ecosystem }) => ecosystem);
  const oldDatabases = await updateOldDatabases(context, ecosystems, maxAgeDays);
  const isRouted = privateMatcher(privatePackages.filter((name) => typeof name !== 'string'));
  const withoutDatabase = await downloadDatabases(context, checkable.filter(isRouted), askOsv);
  const databases: MatchResult['databases'][number][] = [];
  for (const [ecosystem, group] of indexBy(checkable, (used) => [used.ecosystem])) {
    try {
      const asOf = matchLocally(home, ecosystem, group, outcomes);
      if (asOf !== undefined) {
        databases.push({ ecosystem, asOf });
      }
    } catch (error) {
      if (!isKind(error, 'storage')) {
        throw error;
      }
      // The user chose to send nothing, so OSV is not a fallback.
      log.warn(error.message);
      skip(group, { cause: 'database-failed', detail: error.message });
    }
  }

  const isPrivate = privateMatcher(privatePackages);
  const [withheld, sendable] = partition(
    checkable.filter((used) => !outcomes.has(used)),
    (used) => used.unchecked === 'private' || isPrivate(used),
  );
  withheld.forEach((used) =>
    skip([used], (isRouted(used) && withoutDatabase.get(used.ecosystem)) || { cause: 'private' }),
  );
  skip(askOsv ? [] : sendable, { cause: 'no-database', isOffline: false });
  const { namesSent, problems, fetchedAt } = await matchWithOsv(
    osv,
    askOsv ? sendable : [],
    outcomes,
    options,
  );

  const all = [...outcomes];
  const notChecked = all.flatMap(([used, { reason }]) => (reason ? [{ ...reason, package: used }] : []));
  return {
    matches: all.flatMap(([used, { matches }]) => matches.map((match) => ({ ...match, package: used }))),
    notChecked,
    problems: [...notCheckedProblems(notChecked), ...problems, ...oldDatabases],
    asOf: minBy([...databases.map(({ asOf }) => asOf), ...fetchedAt], Number),
    namesSent,
    databases,
  };
}

/**
 * A public package can come from a private registry too, so such packages are checked on this machine.
 * Downloading an ecosystem's advisories sends no name. Gives the reason for each database that is still missing.
 */
async function downloadDatabases(
  { home, osv }: AdvisoryContext,
  routed: readonly InventoryPackage[],
  mayDownload: boolean,
): Promise<Map<EcosystemName, NotCheckedReason>> {
  const missing = new Map<EcosystemName, NotCheckedReason>();
  for (const ecosystem of new Set(routed.map((used) => used.ecosystem))) {
    if (findEcosystem(ecosystem)?.privateRegistries?.isDatabaseLarge || hasDatabase(home, ecosystem)) {
      continue;
    }
    const failure = mayDownload ? await osv.updateDatabase(ecosystem) : undefined;
    if (!mayDownload || failure?.isOffline) {
      missing.set(ecosystem, { cause: 'no-database', isOffline: mayDownload });
    } else if (failure) {
      const detail = `Names from a private registry are not sent to OSV, and the advisories for ${ecosystem} could not be downloaded. ${failure.cause}`;
      missing.set(ecosystem, { cause: 'database-failed', detail });
    }
  }
  return missing;
}

/** True for a damaged one too, which the match then reports. */
function hasDatabase(home: string, ecosystem: EcosystemName): boolean {
  try {
    return readDatabase(home, ecosystem, () => true) ?? false;
  } catch (error) {
    if (!isKind(error, 'storage')) {
      throw error;
    }
    return true;
  }
}

/** Returns the database's date, or undefined if the ecosystem has none. */
function matchLocally(
  home: string,
  ecosystem: EcosystemName,
  packages: readonly InventoryPackage[],
  outcomes: Outcomes,
): number | undefined {
  return readDatabase(home, ecosystem, (database) => {
    for (const [name, ofName] of indexBy(packages, (used) => [packageNameKey(ecosystem, used.name)])) {
      const advisories = database.ofPackage(advisoryKeys(ecosystem, name));
      const compare = memoize((used: InventoryPackage) => matchOutcome(used, advisories, isAffected), {
        getCacheKey: ({ version }) => version,
      });
      ofName.forEach((used) => outcomes.set(used, compare(used)));
    }
    return database.asOf;
  });
}

async function matchWithOsv(
  osv: OsvClient,
  packages: readonly InventoryPackage[],
  outcomes: Outcomes,
  { onProgress, maxAgeDays }: MatchOptions,
): Promise<{ namesSent: number; problems: Problem[]; fetchedAt: number[] }> {
  const resultFor = await askOsvAbout(osv, packages, onProgress);
  const results = packages.map((used) => ({ used, ...resultFor(used) }));
  for (const { used, advisories, isMatched, notChecked } of results) {
    const { matches, reason } = matchOutcome(used, advisories, isMatched ? () => 'yes' : isAffected);
    outcomes.set(used, { matches, reason: notChecked ?? reason });
  }
  const problems = [...indexBy(results, ({ used }) => [used.file])].flatMap(([file, ofFile]) =>
    missingRecordProblems(file, ofFile),
  );
  const stale = results.flatMap((result) => result.stale);
  problems.push(...staleAnswerProblems(stale, maxAgeDays));
  if (
    results.some(
      ({ used, notChecked }) => findEcosystem(used.ecosystem)?.names.isOsvCaseUnknown && !notChecked,
    )
  ) {
    problems.push({ code: 'nuget-letter-case', severity: 'note' });
  }
  const sent = results.filter(({ wasSent }) => wasSent).map(({ used }) => `${used.ecosystem} ${used.name}`);
  return {
    namesSent: new Set(sent).size,
    problems,
    fetchedAt: results.flatMap(({ fetchedAt }) => fetchedAt ?? []),
  };
}

function matchOutcome(
  used: InventoryPackage,
  advisories: readonly OsvAdvisory[],
  test: (advisory: OsvAdvisory, used: InventoryPackage) => AffectedStatus,
): Outcome {
  const byAnswer = indexBy(advisories, (advisory) => [test(advisory, used)]);
  return {
    matches: (byAnswer.get('yes') ?? []).map((advisory) => ({
      advisory,
      fixedVersions: listAdvisoryFixes(advisory, used),
    })),
    reason: byAnswer.has('unknown') ? { cause: 'version-not-comparable' } : undefined,
  };
}
