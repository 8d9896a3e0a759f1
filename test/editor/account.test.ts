import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { Account } from '../../src/editor/account/account';
import { readFixture, RELEASES } from '../compat/release';
import { IDS } from '../support/feedServer';
import { changeSetting, cleanUp, eventually, hoverText, openUntitled, retry } from '../support/host';

const SERVICE = 'https://intel.example.org/v1';
const TOKEN = { kind: 'token', token: 'secret-token' };
const CLIENT = {
  kind: 'client',
  tokenUrl: 'https://auth.example.org/token',
  clientId: 'a',
  clientSecret: 'b',
};

/** The editor's own storage can't be made to fail, nor be reached from outside the extension. */
function secretStorage(overrides = {}) {
  const stored = new Map();
  const changes = new vscode.EventEmitter();
  return {
    stored,
    onDidChange: changes.event,
    get: async (key) => stored.get(key),
    store: async (key, value) => void (stored.set(key, value), changes.fire({ key })),
    delete: async (key) => void (stored.delete(key), changes.fire({ key })),
    ...overrides,
  };
}

describe('the account', () => {
  const accounts = [];
  let logged;

  function open(secrets, env = {}) {
    const note = (message) => logged.push(message);
    accounts.push(new Account(secrets, { debug: note, info: note, warn: note }, env));
    return accounts.at(-1);
  }

  beforeEach(async () => {
    logged = [];
    await changeSetting('cveLens.service.url', SERVICE);
  });
  afterEach(async () => {
    accounts.splice(0).forEach((account) => account.dispose());
    await cleanUp();
  });

  it('keeps a versioned secret under its origin, and offers it to no other', async () => {
    const secrets = secretStorage();
    const account = open(secrets);
    await account.signIn({ url: SERVICE, credentials: TOKEN });
    assert.deepEqual([...secrets.stored.keys()], ['credentials https://intel.example.org']);
    assert.equal(JSON.parse([...secrets.stored.values()][0]).version, 1);

    await changeSetting('cveLens.service.url', 'https://intel.example.org:8443');
    await retry(async () => assert.equal(await account.connection(), undefined));
    await changeSetting('cveLens.service.url', `${SERVICE}/`);
    await retry(async () =>
      assert.deepEqual(await account.connection(), { url: SERVICE, credentials: TOKEN }),
    );
  });

  for (const release of RELEASES) {
    for (const [kind, { settings, secrets }] of Object.entries(readFixture(release, 'editor.json').signIns)) {
      it(`stays signed in with the ${kind} credentials that release ${release} stored`, async () => {
        // Offline, as nothing listens at the stored address.
        for (const [key, value] of Object.entries({ 'cveLens.offline': true, ...settings })) {
          await changeSetting(key, value);
        }
        const url = settings['cveLens.service.url'];
        const { credentials } = JSON.parse(secrets[`credentials ${url}`]);
        const account = open(secretStorage({ get: async (key) => secrets[key] }));
        assert.deepEqual(await account.connection(), { url, credentials });
      });
    }
  }

  it('sends a client secret only to the token URL that it was entered for', async () => {
    await changeSetting('cveLens.service.tokenUrl', CLIENT.tokenUrl);
    const account = open(secretStorage());
    await account.signIn({ url: SERVICE, credentials: CLIENT });
    assert.equal((await account.connection()).credentials.tokenUrl, CLIENT.tokenUrl);
    await changeSetting('cveLens.service.tokenUrl', 'https://other.example.org/token');
    await retry(async () => assert.equal(await account.connection(), undefined));
  });

  it('prefers the environment, and sends its token to that URL only', async () => {
    const env = { CVE_LENS_URL: 'https://env.example.org', CVE_LENS_TOKEN: TOKEN.token };
    assert.deepEqual(await open(secretStorage(), env).connection(), {
      url: env.CVE_LENS_URL,
      credentials: TOKEN,
    });
    assert.equal(await open(secretStorage(), { CVE_LENS_TOKEN: TOKEN.token }).connection(), undefined);
  });

  it('notices another window signing in and out', async () => {
    const secrets = secretStorage();
    const [here, there] = [open(secrets), open(secrets)];
    let changes = 0;
    here.onDidChange(() => changes++);
    await there.signIn({ url: SERVICE, credentials: TOKEN });
    await eventually(() => changes === 1);
    await there.signOut(SERVICE);
    await eventually(() => changes === 2);
    assert.equal(secrets.stored.size, 0);
  });

  for (const [fault, get] of Object.entries({
    'comes back empty': async () => undefined,
    throws: () => Promise.reject(new Error(`locked: ${TOKEN.token}`)),
    'holds a later format': async () => JSON.stringify({ version: 2, credentials: TOKEN }),
  })) {
    it(`is signed out when the secret storage ${fault}`, async () => {
      const account = open(secretStorage({ get }));
      assert.deepEqual(await account.state(), { url: SERVICE, credentials: undefined });
      await assert.rejects(account.signIn({ url: SERVICE, credentials: TOKEN }), { kind: 'storage' });
      assert.ok(!logged.join().includes(TOKEN.token));
    });
  }

  it('answers from the public feeds while signed out of a service', async () => {
    const document = await openUntitled(IDS.exploited);
    await retry(async () => assert.match(await hoverText(document, 'CVE-'), /Exploited/));
  });

  it('neither uses nor shows an address that holds a password', async () => {
    const account = open(secretStorage(), {
      CVE_LENS_URL: 'https://me:hunter2@example.org',
      CVE_LENS_TOKEN: 't',
    });
    assert.equal(await account.connection(), undefined);
    assert.match((await account.state()).problem, /user name or password/);
    assert.doesNotMatch(JSON.stringify([await account.state(), account.url, logged]), /hunter2/);
  });

  it('lets no workspace set an address', async () => {
    for (const key of ['url', 'tokenUrl', 'scope']) {
      const service = vscode.workspace.getConfiguration('cveLens.service');
      await assert.rejects(
        async () => service.update(key, SERVICE, vscode.ConfigurationTarget.Workspace),
        /User settings/i,
      );
    }
  });
});
