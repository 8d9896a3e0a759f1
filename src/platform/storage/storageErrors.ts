import { errorCode, LensError, errorMessage } from '../../base/errors';
import { SQLITE, sqliteCode } from './sqlite';
import { isObject } from '../../base/validate';

/** Names a failure of the disk. Any other error is returned as it is. */
export function explainStorage(cause: unknown, place: string): unknown {
  if (sqliteCode(cause) === SQLITE.full || ['ENOSPC', 'EDQUOT'].includes(errorCode(cause) ?? '')) {
    return new LensError(
      'storage',
      `The disk that contains ${place} is full. Free some space, and try again.`,
      {
        cause,
      },
    );
  }
  if (sqliteCode(cause) !== undefined || (isObject(cause) && 'syscall' in cause)) {
    return new LensError(
      'storage',
      `Could not write to ${place} (${errorCode(cause)?.match(/^E[A-Z]+$/)?.[0] ?? errorMessage(cause)}). Check the path, its permissions and the space on the disk.`,
      { cause },
    );
  }
  return cause;
}
