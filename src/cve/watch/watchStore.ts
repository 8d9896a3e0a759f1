import type { Log } from '../../base/log';
import { WatchStore } from './database';
import { dataFolder } from '../../platform/storage/dataFolder';

export type { StoredAlert, WatchStore } from './database';

/** Apart from the engine, as the watch list outlives a change of source and is read at start-up. */
export function createWatchStore(log: Log): WatchStore {
  return new WatchStore(dataFolder(), log);
}
