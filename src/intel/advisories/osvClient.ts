import { isKind, messageOf } from '../../core/errors';
import type { IdFeed } from '../../sources/feeds/feed';
import { fromReleasedDetails, osvEntries, ReleasedDetailsSchema } from '../../sources/feeds/osvEntries';
import { osvMatches, packageQuery } from '../../sources/feeds/osvQuery';
import type { Engine } from '../engine';
import { IdSupply } from '../lookUp/idSupply';
import type { OsvAnswer, OsvClient } from './osvApi';

type OsvNetwork = Pick<Engine, 'feeds' | 'cache' | 'signal' | 'offline' | 'isExpired'>;

/** @param onSend Called just before package names leave this machine. Cached answers send none. */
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
  const fetch: IdFeed<T>['fetch'] = (client, question) => {
    if (!engine.offline) {
      onSend?.();
    }
    return feed.fetch(client, question);
  };
  const source = new IdSupply(
    { ...feed, namespace, fetch: fetch.bind(null, engine.feeds) },
    engine.cache,
    engine.signal,
  );
  const ask = async (key: string): Promise<OsvAnswer<T>> => {
    const entry = source.read(key);
    if (entry && !engine.isExpired(entry.fetchedAt, feed.ttlMs)) {
      return { value: entry.value ?? undefined, fetchedAt: entry.fetchedAt, wasSent: false };
    }
    const failure = await source.refresh(key, 'background').then(
      () => undefined,
      (error: unknown) => ({ cause: messageOf(error), isOffline: isKind(error, 'offline') }),
    );
    engine.signal.throwIfAborted();
    const { value, fetchedAt } = source.read(key) ?? {};
    return { value: value ?? undefined, fetchedAt, failure, wasSent: !engine.offline };
  };
  return (keys) => Promise.all(keys.map(ask));
}
