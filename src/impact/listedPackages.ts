import { type OsvAdvisory, withoutSuffix } from '../model/advisory';
import { ECOSYSTEM_NAMES } from '../ecosystems';
import type { ListedPackage } from '../model/impact';
import { indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import { fixedVersions } from '../advisories/affected';
import { usableFixes } from '../ecosystems/fixedVersions';
import { packageNameKey } from '../ecosystems/names';
import { advisoriesFor } from '../advisories/find';
import type { AdvisoryContext } from '../advisories/osvApi';
import { createOsvClient, type OsvNetwork } from '../advisories/osvClient';

/** Each package that these advisories name, once. */
export function listedPackages(advisories: readonly OsvAdvisory[]): ListedPackage[] {
  const entries = advisories
    .flatMap(({ affected }) => affected)
    .map((entry) => ({
      ...entry,
      known: ECOSYSTEM_NAMES.find((each) => each === withoutSuffix(entry.ecosystem)) ?? null,
    }));
  const groups = indexBy(entries, ({ known, ecosystem, name }) => [
    `${known ?? ecosystem} ${packageNameKey(known, name)}`,
  ]);
  return [...groups.values()].flatMap((group) =>
    group.slice(0, 1).map(({ known, ecosystem, name }) => ({
      ecosystem: known ?? ecosystem,
      name,
      fixedVersions: usableFixes(known, null, fixedVersions(group)),
    })),
  );
}

/** The packages that OSV lists for each id, for a caller that has no project. Only ids are sent. */
export async function findListedPackages(
  engine: OsvNetwork & Pick<AdvisoryContext, 'home' | 'log'>,
  ids: readonly string[],
): Promise<{ listed: Map<string, ListedPackage[]>; notes: Problem[] }> {
  const context = { home: engine.home, log: engine.log, osv: createOsvClient(engine) };
  const found = await Promise.all(ids.map(async (id) => ({ id, ...(await advisoriesFor(context, id, [])) })));
  const failure = found.find((each) => !each.isComplete && each.failure?.isOffline === false)?.failure;
  return {
    listed: new Map(found.map(({ id, advisories }) => [id, listedPackages(advisories)])),
    notes: failure ? [{ code: 'packages-unavailable', severity: 'note', cause: failure.cause }] : [],
  };
}
