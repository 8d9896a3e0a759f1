import type { Log } from '../../core/log';
import { WatchStore } from '../../store/watch';
import { dataFolder } from '../home';

export type { StoredAlert, WatchStore } from '../../store/watch';

/** Apart from the engine, as the watch list outlives a change of source and is read at start-up. */
export function createWatchStore(log: Log): WatchStore {
  return new WatchStore(dataFolder(), log);
}
