export type Credentials =
  | { readonly kind: 'token'; readonly token: string }
  | {
      readonly kind: 'client';
      readonly tokenUrl: string;
      readonly clientId: string;
      readonly clientSecret: string;
      readonly scope?: string;
    };

/** A service, and what proves to it who is asking. */
export interface Connection {
  readonly url: string;
  readonly credentials: Credentials;
}

export function connectionFromEnvironment(env: Record<string, string | undefined>): Connection | undefined {
  const { CVE_LENS_URL: url, CVE_LENS_TOKEN: token } = env;
  return url && token ? { url, credentials: { kind: 'token', token } } : undefined;
}
