import { randomBytes, timingSafeEqual } from 'node:crypto';
import { LensError } from '../../base/errors';

export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

export function chooseToken(given: string | undefined): { token: string; isRandom: boolean } {
  const token = given?.trim();
  if (token && /[^\x20-\x7e]/.test(token)) {
    throw new LensError('bad-input', 'CVE_LENS_SERVE_TOKEN goes into a header, so it must be plain ASCII.');
  }
  return token ? { token, isRandom: false } : { token: newSecret(), isRandom: true };
}

/** What is wrong with an Authorization header, as the API's error code. */
export function checkToken(
  header: string | undefined,
  token: Buffer,
): 'missing_token' | 'invalid_token' | undefined {
  const offered = /^Bearer\s+(\S.*)$/i.exec(header ?? '')?.[1];
  if (offered === undefined) {
    return 'missing_token';
  }
  const bytes = Buffer.from(offered);
  const isSameLength = bytes.length === token.length;
  // A token of another length costs the same comparison.
  return timingSafeEqual(isSameLength ? bytes : token, token) && isSameLength ? undefined : 'invalid_token';
}
