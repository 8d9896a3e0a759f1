import { type ErrorKind, LensError } from '../../base/errors';
import { warn } from '../output';

export const JSON_HEADERS = { 'content-type': 'application/json', 'x-content-type-options': 'nosniff' };

const STATUSES: Partial<Record<ErrorKind, [status: number, code: string]>> = {
  'invalid-parameter': [400, 'invalid_parameter'],
  'bad-input': [400, 'invalid_parameter'],
  limit: [400, 'invalid_parameter'],
  'plan-restricted': [403, 'forbidden'],
};

export function errorBody(code: string, message: string): string {
  return JSON.stringify({ error: { code, message } });
}

export function errorReply(
  status: number,
  code: string,
  message: string,
  headers: Record<string, string> = {},
): Response {
  return new Response(errorBody(code, message), { status, headers: { ...JSON_HEADERS, ...headers } });
}

/** The server's own faults go to its log, as their messages may name its files. */
export function replyToFailure(error: unknown): Response {
  if (!(error instanceof LensError) || error.kind === 'storage') {
    logFailure(error);
    return errorReply(500, 'internal_error', 'The server failed. Its log has the cause');
  }
  if (error.kind === 'not-found') {
    return errorReply(404, 'not_found', 'Not found');
  }
  // What is left is a feed's failure.
  const [status, code] = STATUSES[error.kind] ?? [503, 'unavailable'];
  return errorReply(status, code, error.message);
}

export function logFailure(error: unknown): void {
  if (error instanceof LensError) {
    warn(error.message);
  } else {
    console.error(error);
  }
}
