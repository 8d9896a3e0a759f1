import { withCopyLock } from './store/lock';
import { removeManifest } from './store/manifest';
import { serviceNamespace } from '../lookUp/serviceRecords';
import { explainStorage } from '../../platform/storage/storageErrors';
import type { Copy } from './store/copy';
import type { CveEvents } from '../lookUp/idLookUp';

/**
 * Deletes the offline copy, once any sync that is running has ended. Returns false if it was left.
 * @param onlyFrom A service's URL: a copy from anywhere else stays.
 */
export async function deleteCopy(
  services: { readonly home: string; readonly copy: Copy; readonly events: CveEvents },
  { onlyFrom }: { onlyFrom?: string } = {},
): Promise<boolean> {
  const { home, copy } = services;
  const isTarget = (): boolean =>
    onlyFrom === undefined || serviceNamespace(copy.info()?.source ?? '') === serviceNamespace(onlyFrom);
  const remove = async (): Promise<boolean> => {
    if (!isTarget()) {
      return false;
    }
    await removeManifest(home);
    copy.close();
    services.events.emit('update');
    return true;
  };
  try {
    return isTarget() && (await withCopyLock(home, {}, remove));
  } catch (error) {
    throw explainStorage(error, home);
  }
}
