import { withCopyLock } from './store/lock';
import { removeManifest } from './store/manifest';
import type { Engine } from '../../engine/engine';
import { serviceNamespace } from '../lookUp/serviceRecords';
import { explainStorage } from '../../platform/storage/storageErrors';

/**
 * Deletes the offline copy, once any sync that is running has ended. Returns false if it was left.
 * @param onlyFrom A service's URL: a copy from anywhere else stays.
 */
export async function deleteCopy(
  engine: Pick<Engine, 'home' | 'copy' | 'events'>,
  { onlyFrom }: { onlyFrom?: string } = {},
): Promise<boolean> {
  const { home, copy } = engine;
  const isTarget = (): boolean =>
    onlyFrom === undefined || serviceNamespace(copy.info()?.source ?? '') === serviceNamespace(onlyFrom);
  const remove = async (): Promise<boolean> => {
    if (!isTarget()) {
      return false;
    }
    await removeManifest(home);
    copy.close();
    engine.events.emit('update');
    return true;
  };
  try {
    return isTarget() && (await withCopyLock(home, {}, remove));
  } catch (error) {
    throw explainStorage(error, home);
  }
}
