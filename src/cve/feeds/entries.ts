import * as v from 'valibot';
import { LensError } from '../../base/errors';
import { describeIssue } from '../../base/validate';

/** With more invalid entries than this, the format has changed or the file is damaged. */
const MAX_INVALID_SHARE = 0.01;

interface InvalidEntry {
  readonly entry: unknown;
  readonly error: LensError;
}

/** Checks each entry by itself, so that a bad one does not lose the others. */
export function readEntries<T>(
  title: string,
  entries: readonly unknown[],
  schema: v.GenericSchema<unknown, T>,
): { valid: T[]; invalid: InvalidEntry[] } {
  const valid: T[] = [];
  const invalid: InvalidEntry[] = [];
  for (const [index, entry] of entries.entries()) {
    const result = v.safeParse(schema, entry, { abortEarly: true });
    if (result.success) {
      valid.push(result.output);
    } else {
      const message = `${title} sent an unexpected reply: in entry ${index + 1}, ${describeIssue(result.issues[0])}.`;
      invalid.push({ entry, error: new LensError('bad-reply', message) });
    }
  }
  return { valid, invalid };
}

/** For a file about all ids: it is refused if more than a few of its entries are invalid. */
export const readFileEntries: typeof readEntries = (title, entries, schema) => {
  const { valid, invalid } = readEntries(title, entries, schema);
  const [first] = invalid;
  if (first && (valid.length === 0 || invalid.length > Math.max(1, entries.length * MAX_INVALID_SHARE))) {
    throw first.error;
  }
  return { valid, invalid };
};

/** For a reply about a batch of ids. An entry with no readable id may be about any, so it fails them all. */
export function errorsById(
  invalid: readonly InvalidEntry[],
  idSchema: v.GenericSchema<unknown, string>,
): Map<string, LensError> {
  return new Map(
    invalid.map(({ entry, error }) => {
      const id = v.safeParse(idSchema, entry);
      if (!id.success) {
        throw error;
      }
      return [id.output, error];
    }),
  );
}
