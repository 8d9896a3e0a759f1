import { codeOf, LensError, messageOf } from '../../base/errors';
import { isObject } from '../../model/records';
import { SQLITE, sqliteCode } from './sqlite';

/** Names a failure of the disk. Any other error is returned as it is. */
export function explainStorage(cause: unknown, place: string): unknown {
  if (sqliteCode(cause) === SQLITE.full || ['ENOSPC', 'EDQUOT'].includes(codeOf(cause) ?? '')) {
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
      `Could not write to ${place} (${codeOf(cause)?.match(/^E[A-Z]+$/)?.[0] ?? messageOf(cause)}). Check the path, its permissions and the space on the disk.`,
      { cause },
    );
  }
  return cause;
}
