import { Cache } from '../platform/storage/cache';
import { serviceNamespace } from './lookUp/serviceRecords';
import { WatchStore } from './watch/database';

/** A job, as it writes each database anew. The offline copy is deleted apart, under its own lock. */
export function eraseServiceRows(
  { home, url }: { home: string; url: string },
  warn: (message: string) => void,
): void {
  const log = { debug: warn, info: warn, warn };
  const [cache, watched] = [new Cache(home, log), new WatchStore(home, log)];
  try {
    cache.erase(serviceNamespace(url));
    watched.eraseService(url);
  } finally {
    cache.close();
    watched.close();
  }
}
