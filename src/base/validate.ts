import * as v from 'valibot';
import { type ErrorKind, LensError } from './errors';

/** Members that a schema leaves open are kept, and far deeper ones would overflow the stack when written out. */
export const MAX_NESTING = 64;

export function isTooDeep(value: unknown, levelsLeft = MAX_NESTING): boolean {
  const isNested = typeof value === 'object' && value !== null;
  return (
    isNested && (levelsLeft === 0 || Object.values(value).some((each) => isTooDeep(each, levelsLeft - 1)))
  );
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Says where a value fails its schema, without repeating the value: it may be huge, or a secret. */
export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const place = v.getDotPath(issue) ?? 'the value';
  if (issue.input === undefined) {
    return `${place} is missing`;
  }
  return issue.kind === 'schema'
    ? `${place} should be ${issue.expected ?? issue.type}`
    : `${place} is not valid`;
}

/** @param failure Starts the error's sentence, such as "EPSS sent an unexpected reply". */
export function validate<T>(
  schema: v.GenericSchema<unknown, T>,
  value: unknown,
  kind: ErrorKind,
  failure: string,
): T {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (!result.success) {
    throw new LensError(kind, `${failure}: ${describeIssue(result.issues[0])}.`);
  }
  return result.output;
}
