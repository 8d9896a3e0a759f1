import * as v from 'valibot';
import type * as vscode from 'vscode';
import type { Credentials } from '../../service/connection';
import { LensError } from '../../base/errors';
import type { Log } from '../../base/log';
import { readSignOutMark, writeSignOutMark } from './signOutMarks';

const VERSION = 1;

const StoredSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    version: v.literal(VERSION),
    signOutMark: v.optional(v.string()),
    credentials: v.variant('kind', [
      v.object({ kind: v.literal('token'), token: v.string() }),
      v.object({
        kind: v.literal('client'),
        tokenUrl: v.string(),
        clientId: v.string(),
        clientSecret: v.string(),
      }),
    ]),
  }),
);

function secretKey(url: string): string {
  return `credentials ${new URL(url).origin}`;
}

/**
 * Credentials in SecretStorage, under the origin that they were entered for. The storage's own errors
 * are never repeated, as they may quote what it was given.
 */
export class Vault {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly log: Log,
  ) {}

  /** A storage that fails, or contains something unreadable, has no credentials. Nor has one that missed a sign-out. */
  async read(url: string): Promise<Credentials | undefined> {
    try {
      const stored = await this.secrets.get(secretKey(url));
      if (!stored) {
        return undefined;
      }
      const { credentials, signOutMark } = v.parse(StoredSchema, stored);
      if ([undefined, signOutMark].includes(await readSignOutMark(url))) {
        return credentials;
      }
      await this.secrets.delete(secretKey(url));
      return undefined;
    } catch {
      this.log.warn(`The stored credentials for ${url} could not be read, so CVE Lens is signed out.`);
      return undefined;
    }
  }

  async write(url: string, credentials: Credentials): Promise<void> {
    const stored = JSON.stringify({ version: VERSION, credentials, signOutMark: await readSignOutMark(url) });
    // Without a keyring, the storage may accept a secret and keep nothing.
    const kept = await this.secrets
      .store(secretKey(url), stored)
      .then(() => this.secrets.get(secretKey(url)))
      .then(undefined, () => undefined);
    if (kept !== stored) {
      throw new LensError(
        'storage',
        "The editor's secret storage did not keep the credentials. Unlock your keyring and sign in again, " +
          'or set CVE_LENS_URL and CVE_LENS_TOKEN.',
      );
    }
  }

  async remove(url: string): Promise<void> {
    await this.secrets.delete(secretKey(url)).then(undefined, () => {
      throw new LensError(
        'storage',
        "The editor's secret storage did not remove the credentials. Unlock your keyring and sign out again.",
      );
    });
    await writeSignOutMark(url);
  }
}
