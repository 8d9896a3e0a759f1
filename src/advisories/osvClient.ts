import { LensError } from '../base/errors';
import { MINUTE } from '../base/time';
import type { EcosystemName } from '../model/findings';
import type { IdFeed } from '../cve/feeds/feed';
import { osvEntries } from './osv/osvEntries';
import { osvMatches, packageQuery } from './osv/osvQuery';
import type { OsvAnswer, OsvClient, OsvFailure } from './osvApi';
import type { AdvisorySyncServices } from './sync/ecosystemSync';
import type { CveSources } from '../cve/lookUp/sources';

export interface OsvNetwork extends AdvisorySyncServices {
  readonly sources: CveSources;
}

/** @param onSend Called for each package before its name leaves this machine. Cached answers send none. */
export function createOsvClient(services: OsvNetwork, onSend?: () => void): OsvClient {
  const askMatches = cached(services, osvMatches, 'osv-matches', onSend);
  const askEntries = cached(services, osvEntries, 'osv-entries');
  const updates = new Map<EcosystemName, Promise<OsvFailure | undefined>>();
  return {
    queryPackages: (queries) =>
      askMatches(queries.map(({ ecosystem, name, version }) => packageQuery(ecosystem, name, version))),
    getEntries: askEntries,
    updateDatabase(ecosystem) {
      const update =
        updates.get(ecosystem) ??
        updateDatabase(services, ecosystem).finally(() => updates.delete(ecosystem));
      updates.set(ecosystem, update);
      return update;
    },
  };
}

async function updateDatabase(
  services: AdvisorySyncServices,
  ecosystem: EcosystemName,
): Promise<OsvFailure | undefined> {
  if (services.offline) {
    return { cause: 'CVE Lens is set to work offline.', isOffline: true };
  }
  try {
    const { syncAdvisories } = await import('./sync/sync');
    await syncAdvisories(services, [ecosystem], { unlessUpdatedAfter: Date.now() - MINUTE });
    return undefined;
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    return { cause: error.message, isOffline: false };
  }
}

function cached<T>(
  services: OsvNetwork,
  feed: IdFeed<T>,
  namespace: string,
  onSend?: () => void,
): (keys: readonly string[]) => Promise<OsvAnswer<T>[]> {
  const source = services.sources.create(feed, namespace);
  const ask = async (key: string): Promise<OsvAnswer<T>> => {
    let wasSent = false;
    const { entry, failure } = await source.get(key, () => {
      wasSent = !services.offline;
      if (wasSent) {
        onSend?.();
      }
    });
    services.signal.throwIfAborted();
    return {
      value: entry?.value ?? undefined,
      fetchedAt: entry?.fetchedAt,
      failure: failure && { cause: failure.message, isOffline: failure.kind === 'offline' },
      wasSent,
    };
  };
  return (keys) => Promise.all(keys.map(ask));
}
