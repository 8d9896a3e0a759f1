import { isKind } from '../base/errors';
import { distinctIds, parseId } from '../model/ids';
import type { Problem } from '../model/problems';

/** The ids in a command's arguments. A malformed one fails the command, but the others are still answered. */
export function parseIdArguments(texts: readonly string[]): { ids: string[]; problems: Problem[] } {
  const given = texts.flatMap(idsIn);
  return {
    ids: given.filter((each) => typeof each === 'string'),
    problems: given.filter((each) => typeof each !== 'string'),
  };
}

function idsIn(text: string): (string | Problem)[] {
  try {
    const ids = distinctIds(text);
    // The shell splits a pasted list after its commas.
    return ids.length > 1 ? ids : [parseId(text.replace(/[,;]$/, ''))];
  } catch (error) {
    if (!isKind(error, 'bad-input')) {
      throw error;
    }
    return [{ code: 'id-malformed', severity: 'error', cause: error.message }];
  }
}
