import { emptyAdvisory, type OsvAdvisory } from '../model/advisory';
import { count, formatNumber } from '../model/wording';
import type { PackageVersion } from './affected';
import { findEcosystem } from '../ecosystems';
import { isComparable } from '../ecosystems/versions';
import { findStaleAnswers, type StaleAnswer } from './age';
import type { NotCheckedReason } from './matchResult';
import { askInBatches, type OsvClient, type OsvFailure, type PackageQuery } from './osvApi';

/** What OSV's API says about one package. */
export interface OsvResult {
  /** One whose record is missing has only its id. */
  readonly advisories: readonly OsvAdvisory[];
  /** OSV has compared the version. Otherwise these are the advisories of all versions. */
  readonly isMatched: boolean;
  /** There is no answer, or only a part of one. */
  readonly notChecked?: NotCheckedReason;
  readonly missingRecords: readonly { readonly id: string; readonly cause: string }[];
  readonly stale: readonly StaleAnswer[];
  /** When OSV gave the answer. */
  readonly fetchedAt?: number;
  readonly wasSent: boolean;
}

const NO_RECORD = 'OSV has no record for an id that it listed.';

/** Sends the names of these packages, and gives the result for each. */
export async function askOsvAbout(
  osv: OsvClient,
  packages: readonly PackageVersion[],
  onProgress?: (message: string) => void,
): Promise<(used: PackageVersion) => OsvResult> {
  const queries = packages.flatMap(queriesFor);
  const idsFor = await askInBatches(
    queries,
    (batch) => osv.queryPackages(batch),
    (done, total) => onProgress?.(`Querying OSV: ${formatNumber(done)} of ${count(total, 'package')}`),
  );
  const entryFor = await askInBatches(
    queries.flatMap((query) => idsFor(query).value ?? []),
    (batch) => osv.getEntries(batch),
  );
  return (used) => {
    const [query, ...otherSpellings] = queriesFor(used);
    const answer = idsFor(query);
    const ids = [...new Set([query, ...otherSpellings].flatMap((each) => idsFor(each).value ?? []))];
    const entries = ids.map((id) => ({ id, ...entryFor(id) }));
    const missingRecords = entries
      .filter(({ value }) => !value?.advisory)
      .map(({ id, failure }) => ({ id, cause: failure?.cause ?? NO_RECORD }));
    const isMatched = query.version !== null;
    // A version that is compared here needs the ranges of every record.
    const recordFailure =
      !isMatched && missingRecords[0] ? { ...missingRecords[0], isOffline: false } : undefined;
    return {
      advisories: entries
        .map(({ id, value }) => value?.advisory ?? emptyAdvisory(id))
        .filter(({ withdrawn }) => !withdrawn),
      isMatched,
      notChecked: toNotCheckedReason(answer.value ? recordFailure : answer.failure),
      missingRecords,
      stale: findStaleAnswers([answer, ...entries]),
      fetchedAt: answer.fetchedAt,
      wasSent: answer.wasSent,
    };
  };
}

function toNotCheckedReason(failure: OsvFailure | undefined): NotCheckedReason | undefined {
  if (failure?.isOffline) {
    return { cause: 'no-database', isOffline: true };
  }
  return failure && { cause: 'osv-failed', detail: failure.cause };
}

function queriesFor(used: PackageVersion): [PackageQuery, ...PackageQuery[]] {
  const { ecosystem } = used;
  const [name, ...others] = findEcosystem(ecosystem)?.names.osvSpellings?.(used.name) ?? [used.name];
  const query = { ecosystem, name, version: versionToSend(used) };
  return [query, ...others.map((spelling) => ({ ...query, name: spelling }))];
}

/** OSV answers "no advisories" for a version that it can't order, so such a version is compared here. */
function versionToSend({ ecosystem, version }: PackageVersion): string | null {
  if (version === null || !isComparable(ecosystem, version)) {
    return null;
  }
  const toOsv = findEcosystem(ecosystem)?.versions.toOsv;
  return toOsv ? toOsv(version) : version;
}
