import { setImmediate as nextTurn } from 'node:timers/promises';
import * as v from 'valibot';
import { LensError } from '../../base/errors';
import type { CallOptions } from '../../model/intel';
import { ErrorBodySchema } from '../../wire/schemas';
import { MIB } from '../../base/sizes';
import { describeIssue, isObject, isTooDeep, MAX_NESTING, parseOrUndefined } from '../../base/validate';
import { refuseWebPage, type HttpReply } from '../../platform/http/reply';
import { ArraySplitter, LineSplitter, type Splitter } from '../../base/splitters';
import { SERVICE, type ServiceReply } from './transport';

/** The most that a list may take when it is returned whole. 50,000 findings take about 60 MiB. */
const MAX_WHOLE_LIST_BYTES = 512 * MIB;

/** The longest that reading a list keeps the event loop from other work. */
const TURN_MS = 8;

/** The elements of a reply, as they arrive, in JSON Lines or in a JSON array. */
export async function* streamList<T>(
  { reply, quote }: ServiceReply,
  schema: v.GenericSchema<unknown, T>,
  options: CallOptions,
  { whole = false } = {},
): AsyncGenerator<T> {
  let position = 0;
  let unreadable = 0;
  for await (const texts of elementTexts(reply, whole)) {
    for (const text of texts) {
      options.signal?.throwIfAborted();
      position++;
      const value = parseOrUndefined(text);
      // A server that fails after its headers can only say so in the list.
      if (isObject(value) && 'error' in value && v.is(ErrorBodySchema, value)) {
        const reason = quote(value.error.message ?? value.error.code ?? 'no reason given');
        throw new LensError(
          'cut-off',
          `${SERVICE} stopped before the end of its list (${reason}). Try again.`,
        );
      }
      unreadable += Number(value === undefined);
      yield* validElement(schema, value, position, options);
    }
  }
  if (position > 0 && unreadable === position) {
    throw notAList();
  }
}

/** The element, or nothing if it fails its schema. Undefined means one that is not JSON. */
export function validElement<T>(
  schema: v.GenericSchema<unknown, T>,
  value: unknown,
  position: number,
  { onNotice }: CallOptions,
): T[] {
  const skip = (cause: string): [] => {
    onNotice?.({
      code: 'records-skipped',
      severity: 'warning',
      amount: 1,
      first: `record ${position}: ${cause}`,
    });
    return [];
  };
  if (isTooDeep(value)) {
    return skip(`it is nested deeper than the limit of ${MAX_NESTING} levels`);
  }
  if (!isObject(value)) {
    return skip('it is not a JSON object');
  }
  const result = v.safeParse(schema, value, { abortEarly: true });
  return result.success ? [result.output] : skip(describeIssue(result.issues[0]));
}

/** The first character tells the format, as servers label JSON Lines in many ways. */
async function* elementTexts(reply: HttpReply, whole: boolean): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let splitter: Splitter | undefined;
  let turnStart = performance.now();
  for await (const chunk of reply.chunks(whole ? MAX_WHOLE_LIST_BYTES : Infinity)) {
    const text = decoder.decode(chunk, { stream: true });
    splitter ??= splitterFor(text.trimStart(), whole);
    yield splitter?.push(text) ?? [];
    if (performance.now() - turnStart > TURN_MS) {
      await nextTurn();
      turnStart = performance.now();
    }
  }
  // No lines at all are an empty list, but no JSON at all is not.
  const isJson = whole || /^application\/json\b/i.test(reply.headers.get('content-type') ?? '');
  const last = splitter ? splitter.end() : isJson && reply.status !== 204 ? undefined : [];
  if (!last) {
    throw new LensError('cut-off', `${SERVICE} sent a list that was cut off. Try again.`);
  }
  yield last;
}

function splitterFor(start: string, arrayOnly: boolean): Splitter | undefined {
  refuseWebPage(SERVICE, start);
  if (start.startsWith('[')) {
    return new ArraySplitter(SERVICE);
  }
  if (start && arrayOnly) {
    throw notAList();
  }
  return start ? new LineSplitter(SERVICE) : undefined;
}

function notAList(): LensError {
  return new LensError('bad-reply', `${SERVICE} sent something other than a list. Check the address.`);
}
