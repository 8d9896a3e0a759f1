import * as v from 'valibot';
import { isKind, LensError } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { ErrorBodySchema } from '../../wire/schemas';
import { MIB } from '../../base/sizes';
import { truncate } from '../../model/wording';
import type { HttpReply } from '../../platform/http/reply';

export const REDIRECTS = [301, 302, 303, 307, 308];

const MAX_ERROR_BYTES = MIB;
const MAX_QUOTE_LENGTH = 400;

/** Makes a server's message safe to show and log. */
export type Quote = (text: string) => string;

/** Some servers repeat the credential that they refuse. */
export function quoteWithout(secrets: readonly string[], text: string): string {
  const hidden = secrets
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => hide(secret, rest), oneLine(text));
  return truncate(hidden, MAX_QUOTE_LENGTH);
}

/** Hiding a token such as "test" within "latest" would garble the message, and give the token away. */
function hide(secret: string, text: string): string {
  const isPlainWord = /^[a-z]{1,7}$/i.test(secret);
  return text.replaceAll(isPlainWord ? new RegExp(`(?<![a-z])${secret}(?![a-z])`, 'g') : secret, '[hidden]');
}

/** What an error reply contains. */
export interface Refusal {
  readonly isWebPage: boolean;
  /** It has a body, in no shape that this API uses. */
  readonly isForeign: boolean;
  readonly code?: string;
  /** A sentence, or empty. */
  readonly message: string;
}

const BodySchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.union([
    v.pipe(
      ErrorBodySchema,
      v.transform(({ error }) => error),
    ),
    // OAuth's shape.
    v.pipe(
      v.object({ error: v.string(), error_description: v.nullish(v.string()) }),
      v.transform(({ error, error_description }) => ({ code: error, message: error_description })),
    ),
  ]),
);

export async function readRefusal(reply: HttpReply, quote: Quote): Promise<Refusal> {
  // The status says enough when the body can't be read.
  const text = await reply.text(MAX_ERROR_BYTES).catch((error: unknown) => {
    if (!isKind(error, 'cut-off', 'limit', 'timed-out')) {
      throw error;
    }
    return '';
  });
  const body = v.safeParse(BodySchema, text);
  const { code, message } = body.success ? body.output : {};
  return {
    isWebPage: /^\s*</.test(text),
    isForeign: !body.success && text.trim() !== '',
    code: code ?? undefined,
    message: quote(message ?? code ?? '').replace(/[^.!?…]$/, '$&.'),
  };
}

/** Joins a failure, the server's message if there is one, and the advice. */
export function explained(failure: string, { message }: Refusal, advice: string): string {
  return `${failure}${message ? `: ${message}` : '.'} ${advice}`.trim();
}

export function redirectError({ name, status }: HttpReply): LensError {
  return new LensError(
    'not-this-api',
    `${name} answered with a redirect (HTTP ${status}), which is never followed with credentials. ` +
      'Check the address, and whether a sign-in page intercepts the request.',
  );
}
