import * as v from 'valibot';
import { unlessAborted } from '../../base/abort';
import { type ClientCredentials, type Credentials, parseCredentialUrl, parseToken } from '../connection';
import { LensError } from '../../base/errors';
import { HOUR, MINUTE, SECOND } from '../../base/time';
import type { Http } from '../../platform/http/http';
import { explained, quoteWithout, readRefusal, redirectError, REDIRECTS } from './refusal';

const NAME = 'The token URL';
const DEFAULT_LIFETIME_MS = HOUR;
const RENEWAL_MARGIN_MS = MINUTE;

const GrantSchema = v.object({
  access_token: v.string(),
  expires_in: v.nullish(v.union([v.number(), v.string()])),
});

/** Supplies the bearer token: the one that was given, or one that client credentials are exchanged for. */
export class Tokens {
  private grant: { readonly token: string; renewAt: number } | undefined;
  private exchange: Promise<string> | undefined;

  constructor(
    private readonly http: Http,
    private readonly credentials: Credentials,
  ) {}

  async current(signal: AbortSignal | undefined): Promise<string> {
    signal?.throwIfAborted();
    if (this.credentials.kind === 'token') {
      return parseToken(this.credentials.token);
    }
    if (this.grant && Date.now() < this.grant.renewAt) {
      return this.grant.token;
    }
    this.exchange ??= this.exchangeFor(this.credentials).finally(() => (this.exchange = undefined));
    return unlessAborted(this.exchange, signal);
  }

  /** Notes that the service refused `token`, and tells whether another can be requested. */
  refused(token: string): boolean {
    if (this.grant?.token === token) {
      this.grant.renewAt = 0;
    }
    return this.credentials.kind === 'client';
  }

  private async exchangeFor({ tokenUrl, clientId, clientSecret, scope }: ClientCredentials): Promise<string> {
    const basic = Buffer.from(`${clientId}:${clientSecret}`).toString('base64');
    const askedAt = Date.now();
    const reply = await this.http.send({
      name: NAME,
      url: parseCredentialUrl(tokenUrl, NAME).href,
      headers: {
        authorization: `Basic ${basic}`,
        accept: 'application/json',
        'content-type': 'application/x-www-form-urlencoded',
      },
      body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }).toString(),
      expect: [...REDIRECTS, 400, 401, 403, 404, 405],
    });
    if (reply.status >= 300) {
      const refusal = await readRefusal(reply, (text) => quoteWithout([basic, clientSecret], text));
      if (REDIRECTS.includes(reply.status)) {
        throw redirectError(reply);
      }
      throw reply.status >= 404
        ? new LensError('not-this-api', `${NAME} issues no tokens (HTTP ${reply.status}). Check the address.`)
        : new LensError(
            'refused-token',
            explained(
              `${NAME} refused the client credentials (HTTP ${reply.status})`,
              refusal,
              'Check the client id, secret and scope, and sign in again.',
            ),
          );
    }
    const { access_token: issued, expires_in: seconds } = await reply.json(GrantSchema);
    const lifetime = Number(seconds) > 0 ? Number(seconds) * SECOND : DEFAULT_LIFETIME_MS;
    const token = parseToken(issued, 'The token that was issued');
    this.grant = { token, renewAt: askedAt + lifetime - Math.min(RENEWAL_MARGIN_MS, lifetime / 2) };
    return token;
  }
}
