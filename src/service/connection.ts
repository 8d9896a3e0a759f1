import { LensError } from '../base/errors';

export interface ClientCredentials {
  readonly kind: 'client';
  readonly tokenUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string;
}

export type Credentials = { readonly kind: 'token'; readonly token: string } | ClientCredentials;

/** A service, and what proves to it who is asking. */
export interface Connection {
  readonly url: string;
  readonly credentials: Credentials;
}

type Environment = Record<string, string | undefined>;

// No message here repeats the text that it refuses: a secret may have been pasted in the wrong place.

/** True if nothing sent to this address crosses a network in the clear. */
export function isPrivateChannel({ protocol, hostname }: URL): boolean {
  return (
    protocol === 'https:' || (protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname))
  );
}

/** An address that a credential may be sent to. */
export function parseCredentialUrl(text: string, name: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new LensError('bad-input', `${name} is not a web address. Example: https://intel.example.org.`);
  }
  if (url.username || url.password) {
    throw new LensError(
      'bad-input',
      `${name} contains a user name or password. Give the credentials separately.`,
    );
  }
  if (!isPrivateChannel(url)) {
    throw new LensError(
      'bad-input',
      `${name} must use https: credentials go over plain http only to this machine (loopback).`,
    );
  }
  return url;
}

/** A service's base URL, with its path prefix and without a trailing slash. */
export function parseServiceUrl(text: string, name = 'The service URL'): string {
  const { origin, pathname, search } = parseCredentialUrl(text, name);
  if (search) {
    throw new LensError('bad-input', `${name} has a query. Remove the "?" and everything after it.`);
  }
  return origin + pathname.replace(/\/+$/, '');
}

/** A token as it is pasted: perhaps with white space around it, or with the header's `Bearer`. */
export function parseToken(text: string, name = 'The token'): string {
  const token = text.trim().replace(/^bearer +/i, '');
  if (!/^[ -~]+$/.test(token)) {
    const problem = token
      ? 'contains a line break or another character that HTTP headers forbid'
      : 'is empty';
    throw new LensError('bad-input', `${name} ${problem}. Copy it again.`);
  }
  return token;
}

export function urlFromEnvironment({ CVE_LENS_URL: url }: Environment): string | undefined {
  return url?.trim() ? parseServiceUrl(url, 'CVE_LENS_URL') : undefined;
}

/** The credentials for `CVE_LENS_URL`. Without that variable there are none: they go to no other URL. */
export function credentialsFromEnvironment(env: Environment): Credentials | undefined {
  const read = (name: string): string => env[name]?.trim() ?? '';
  if (!read('CVE_LENS_URL')) {
    return undefined;
  }
  if (read('CVE_LENS_TOKEN')) {
    return { kind: 'token', token: parseToken(read('CVE_LENS_TOKEN'), 'CVE_LENS_TOKEN') };
  }
  const needed = ['CVE_LENS_TOKEN_URL', 'CVE_LENS_CLIENT_ID', 'CVE_LENS_CLIENT_SECRET'];
  const missing = needed.filter((name) => !read(name));
  if (missing.length === needed.length) {
    return undefined;
  }
  if (missing.length > 0) {
    throw new LensError(
      'not-signed-in',
      `The client credentials are incomplete. Set ${missing.join(' and ')}.`,
    );
  }
  return {
    kind: 'client',
    tokenUrl: parseCredentialUrl(read('CVE_LENS_TOKEN_URL'), 'CVE_LENS_TOKEN_URL').href,
    clientId: read('CVE_LENS_CLIENT_ID'),
    clientSecret: read('CVE_LENS_CLIENT_SECRET'),
    scope: read('CVE_LENS_SCOPE') || undefined,
  };
}

/** Undefined without `CVE_LENS_URL`. With it, anything short of a usable connection is an error. */
export function connectionFromEnvironment(env: Environment): Connection | undefined {
  const url = urlFromEnvironment(env);
  const credentials = credentialsFromEnvironment(env);
  if (url && !credentials) {
    throw new LensError(
      'not-signed-in',
      'Not signed in: CVE_LENS_URL is set without credentials. Set CVE_LENS_TOKEN, or CVE_LENS_TOKEN_URL, ' +
        'CVE_LENS_CLIENT_ID and CVE_LENS_CLIENT_SECRET.',
    );
  }
  return url && credentials ? { url, credentials } : undefined;
}
