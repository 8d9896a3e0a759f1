import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startFeedServer } from '../support/feedServer';
import {
  CLIENT,
  companyCertificate,
  LOG4SHELL,
  PROXIED_HOST,
  startHostedService,
  startProxy,
  TOKEN,
} from '../support/hostedService';
import { tempFolder } from '../support/temp';
import { eventually, startWorkbench } from '../support/workbench';

const cveRequests = ({ requests }) => requests.filter(({ url }) => url.includes('/api/cves/')).length;

describe('signing in @slow', () => {
  let workbench, feeds, trusted, untrusted, proxied, proxy;

  before(async () => {
    const company = companyCertificate('company');
    feeds = await startFeedServer();
    trusted = await startHostedService({ tls: company.tls });
    untrusted = await startHostedService({ tls: companyCertificate('stranger').tls });
    proxied = await startHostedService({ host: PROXIED_HOST });
    proxy = await startProxy(proxied.url);
    workbench = await startWorkbench({
      folder: tempFolder({ 'notes.md': `${LOG4SHELL}\n` }),
      // The editor trusts the system's certificates, and ignores NODE_EXTRA_CA_CERTS.
      env: { SSL_CERT_FILE: company.caFile },
      settings: {
        'cveLens.feedMirror': feeds.url,
        'http.proxy': proxy.url,
        'http.systemCertificatesNode': true,
      },
    });
    await workbench.openFile('notes.md');
  });
  after(() =>
    Promise.all([workbench, feeds, trusted, untrusted, proxied, proxy].map((each) => each?.close())),
  );

  async function signIn(url, token = TOKEN) {
    // The editor shows no more than three toasts in 800 ms, and each attempt raises two.
    await workbench.page.waitForTimeout(800);
    await workbench.runCommand('CVE Lens: Sign In');
    await workbench.answer('base URL', url);
    await workbench.pick('Access token');
    await workbench.answer('access token', token);
  }

  const notified = (text) => workbench.notifications(text).first().waitFor();
  const press = (text, name) => workbench.notifications(text).getByRole('button', { name }).click();
  const lensSays = (text) => workbench.lenses().filter({ hasText: text }).waitFor();

  it('refuses plain http to another machine as it is typed', async () => {
    await workbench.runCommand('CVE Lens: Sign In');
    await workbench.page.locator('.quick-input-message', { hasText: 'base URL' }).waitFor();
    await workbench.typeInQuickPick('http://intel.example.org');
    await workbench.page.locator('.quick-input-message', { hasText: 'must use https' }).waitFor();
    await workbench.page.keyboard.press('Escape');
  });

  it('names a certificate that is not trusted, and sends no token', async () => {
    await signIn(untrusted.url);
    await notified(/certificate .* is not trusted/);
    assert.deepEqual(untrusted.requests, []);
  });

  it('says that a token is refused, without repeating it', async () => {
    await signIn(trusted.url, 'wrong-token-55');
    await notified(/refused the token/);
    assert.doesNotMatch(await workbench.notifications(/refused the token/).innerText(), /wrong-token/);
  });

  it('signs in with client credentials to a service whose CA is trusted', async () => {
    await press(/refused the token/, 'Change Details');
    await workbench.answer('base URL', `${trusted.url}/`);
    await workbench.pick('OAuth');
    await workbench.answer('token URL', trusted.tokenUrl);
    await workbench.answer('client id', CLIENT.clientId);
    await workbench.answer('client secret', CLIENT.clientSecret);
    await workbench.answer('scope', 'read');
    await lensSays('Global 90%');
    assert.match(trusted.exchanges.at(-1).body, /scope=read/);
  });

  it('removes the secret and the cached data on signing out', async () => {
    await workbench.runCommand('CVE Lens: Sign Out');
    await notified(/Signed out/);
    await lensSays('EPSS');
    const before = cveRequests(trusted);
    await signIn(trusted.url);
    await lensSays('Global 90%');
    assert.equal(
      cveRequests(trusted) - before,
      2,
      'the check, then the look-up that the cache no longer answers',
    );
  });

  it('lets a service that never answers be cancelled', async () => {
    const { answer: usual } = trusted;
    let ended = false;
    trusted.answer = (_request, response) => response.on('close', () => (ended = true));
    await signIn(trusted.url);
    await press(/Signing in/, 'Cancel');
    await eventually(() => ended, 10_000);
    trusted.answer = usual;
  });

  it('goes through http.proxy, and names the failure when the proxy dies', async () => {
    await signIn(proxied.url);
    await notified(`Signed in to ${proxied.url}`);
    assert.ok(proxy.passed.length > 0);
    await eventually(() => cveRequests(proxied) === 2);
    await proxy.close();
    await signIn(proxied.url);
    await workbench
      .notifications(/could not be reached.*proxy/)
      .getByRole('button', { name: 'Retry' })
      .waitFor();
    assert.equal(cveRequests(proxied), 2);
  });

  it('leaves no secret in settings, logs or the cache', () => {
    const files = fs
      .readdirSync(workbench.profileFolder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name));
    assert.ok(files.some((file) => file.endsWith('CVE Lens.log')));
    for (const secret of [TOKEN, CLIENT.clientSecret, 'issued-token', 'wrong-token']) {
      assert.deepEqual(
        files.filter((file) => fs.readFileSync(file).includes(secret)),
        [],
      );
    }
  });
});
