import type { IdFeed } from '../cve/feeds/feed';
import { fromReleasedDetails, osvEntries, ReleasedDetailsSchema } from './osv/osvEntries';
import { osvMatches, packageQuery } from './osv/osvQuery';
import type { Engine } from '../engine/engine';
import type { OsvAnswer, OsvClient } from './osvApi';

export type OsvNetwork = Pick<Engine, 'sources' | 'cache' | 'signal' | 'offline'>;

/** @param onSend Called for each package before its name leaves this machine. Cached answers send none. */
export function createOsvClient(engine: OsvNetwork, onSend?: () => void): OsvClient {
  const askMatches = cached(engine, osvMatches, 'osv-matches', onSend);
  const askEntries = cached(engine, osvEntries, 'osv-entries');
  return {
    queryPackages: (queries) =>
      askMatches(queries.map(({ ecosystem, name, version }) => packageQuery(ecosystem, name, version))),
    async getEntries(ids) {
      const answers = await askEntries(ids);
      return ids.map((id, at) => {
        const answer = answers[at] ?? { wasSent: false };
        const released = answer.value
          ? undefined
          : engine.cache.get('osv-details', id, ReleasedDetailsSchema);
        return released?.value
          ? { ...answer, value: fromReleasedDetails(id, released.value), fetchedAt: released.fetchedAt }
          : answer;
      });
    },
  };
}

function cached<T>(
  engine: OsvNetwork,
  feed: IdFeed<T>,
  namespace: string,
  onSend?: () => void,
): (keys: readonly string[]) => Promise<OsvAnswer<T>[]> {
  const source = engine.sources.create(feed, namespace);
  const ask = async (key: string): Promise<OsvAnswer<T>> => {
    let wasSent = false;
    const { entry, failure } = await source.get(key, () => {
      wasSent = !engine.offline;
      if (wasSent) {
        onSend?.();
      }
    });
    engine.signal.throwIfAborted();
    return {
      value: entry?.value ?? undefined,
      fetchedAt: entry?.fetchedAt,
      failure: failure && { cause: failure.message, isOffline: failure.kind === 'offline' },
      wasSent,
    };
  };
  return (keys) => Promise.all(keys.map(ask));
}
