import assert from 'node:assert/strict';
import { startServe } from '../support/cli';
import { startFeedServer } from '../support/feedServer';
import { CLIENT, companyCertificate, startHostedService, TOKEN } from '../support/hostedService';
import { sidebarView } from '../support/sidebar';
import { filesHolding, tempFolder } from '../support/temp';
import { eventually, retry, startWorkbench } from '../support/workbench';

const GHSA = 'GHSA-5555-6666-7777';
const idOf = (n) => `CVE-2024-${900_000 + n}`;
const jsonLines = (items) => items.map((item) => JSON.stringify(item)).join('\n');

/** A hosted service with two findings, and its name in all that it says. */
async function startService(name, n, tls) {
  const finding = (at, fields) => ({
    finding_id: `00000000-0000-4000-8000-00000000000${at}`,
    affected_package: `${name}-package`,
    ...fields,
  });
  const data = tempFolder({
    'cves.jsonl': jsonLines([
      { identifier: idOf(n), description: `Told by ${name}.`, scores: { epss_v5: { score: 0.5 } } },
    ]),
    'findings.jsonl': jsonLines([
      finding(1, { cve_identifiers: [idOf(n)], has_fix: false }),
      finding(2, { vendor_issue_id: GHSA }),
    ]),
  });
  const [server, hosted] = await Promise.all([
    startServe(['--offline', '--data', data]),
    startHostedService({ tls }),
  ]);
  hosted.answer = async (request, response) => {
    const reply = await fetch(server.url + request.url, {
      headers: { authorization: `Bearer ${server.token}` },
    });
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') });
    response.end(await reply.text());
  };
  const { close } = hosted;
  return Object.assign(hosted, { close: () => Promise.all([close(), server.close()]) });
}

describe('two windows on one data folder, with services over HTTPS @slow', () => {
  const home = tempFolder();
  let feeds, alpha, beta, first, second;

  const findings = (window) => sidebarView(window, 'Findings');
  const shownText = (window) => window.page.locator('.part.sidebar, .part.editor').allInnerTexts();
  const showsNothingOf = (window, pattern) =>
    retry(async () => assert.doesNotMatch((await shownText(window)).join(), pattern));
  const holdsNothingOf = (...texts) =>
    retry(() =>
      assert.deepEqual(
        texts.flatMap((text) => filesHolding(home, text)),
        [],
      ),
    );

  async function signIn(window, service, kind: 'OAuth' | 'Access token') {
    await window.answer('base URL', service.url);
    await window.pick(kind);
    if (kind === 'OAuth') {
      await window.answer('token URL', service.tokenUrl);
      await window.answer('client id', CLIENT.clientId);
      await window.answer('client secret', CLIENT.clientSecret);
      await window.answer('scope', '');
    } else {
      await window.answer('access token', TOKEN);
    }
  }

  before(async () => {
    const { tls, caFile } = companyCertificate('company');
    [feeds, alpha, beta] = await Promise.all([
      startFeedServer(),
      startService('alpha', 1, tls),
      startService('beta', 2, tls),
    ]);
    const open = () =>
      startWorkbench({
        env: { CVE_LENS_HOME: home, SSL_CERT_FILE: caFile },
        settings: { 'cveLens.feedMirror': feeds.url, 'http.systemCertificatesNode': true },
      });
    first = await open();
    second = await open();
  });
  after(() => Promise.all([first, second, feeds, alpha, beta].map((each) => each?.close())));

  it('keeps the keyboard focus when rows replace the welcome text', async () => {
    await first.runCommand('View: Show CVE Lens');
    // The welcome text is drawn again while the extension starts, which can swallow the key.
    await retry(async () => {
      const input = first.page.locator('.quick-input-widget', { hasText: 'base URL' });
      if (!(await input.isVisible())) {
        await first.page.locator('.part.sidebar').getByText('sign in to a service').press('Enter');
      }
      await input.waitFor({ timeout: 5000 });
    });
    await signIn(first, alpha, 'Access token');
    await findings(first).row(idOf(1)).waitFor();
    await first.page.locator('.part.sidebar [role=tree]:focus').waitFor();
  });

  it('answers one window from what the other has fetched', async () => {
    const asked = () => alpha.requests.filter(({ url }) => url.includes(idOf(1))).length;
    await eventually(() => filesHolding(home, 'Told by alpha').length > 0);
    const before = asked();
    alpha.expiresIn = 2;
    await second.runCommand('View: Show CVE Lens');
    await second.runCommand('CVE Lens: Sign In');
    await signIn(second, alpha, 'OAuth');
    await findings(second)
      .row(new RegExp(`${idOf(1)}.*50%`))
      .waitFor();
    assert.equal(asked(), before);
  });

  it('renews an OAuth token that has expired, or that the service refuses', async () => {
    async function refresh() {
      const [exchanges, requests] = [alpha.exchanges.length, alpha.requests.length];
      await second.runCommand('CVE Lens: Refresh');
      await eventually(() => alpha.exchanges.length > exchanges);
      const renewed = `Bearer issued-token-${exchanges + 1}`;
      const sent = () => alpha.requests.slice(requests).map(({ headers }) => headers.authorization);
      await eventually(() => sent().includes(renewed));
      return sent().indexOf(renewed);
    }
    await second.page.waitForTimeout(2000);
    alpha.expiresIn = 3600;
    assert.equal(await refresh(), 0, 'the expired token is not sent');

    alpha.valid = new Set([TOKEN]);
    assert.ok((await refresh()) > 0, 'the refused token is sent first');
    await findings(second).row(idOf(1)).waitFor();
    assert.equal(await findings(second).rows('Sign In').count(), 0);
  });

  it('offers Sign In when a pasted token has expired', async () => {
    alpha.valid.delete(TOKEN);
    await first.runCommand('CVE Lens: Refresh');
    await findings(first).row('Sign In').waitFor();
    await retry(async () => {
      await first.page.mouse.move(0, 0);
      await first.page.locator('.statusbar-item', { hasText: 'CVE Lens' }).hover();
      await first.page.locator('.workbench-hover a', { hasText: 'Sign In' }).waitFor({ timeout: 3000 });
    });
    alpha.valid.add(TOKEN);
    await first.runCommand('CVE Lens: Refresh');
    await findings(first).row('Sign In').waitFor({ state: 'hidden' });
  });

  it("sends a service's id to OSV only when the user asks on its page", async () => {
    await findings(second).row(idOf(1)).click();
    await (
      await second.webview()
    )
      .getByRole('button', { name: idOf(1) })
      .first()
      .click();
    const ask = (await second.webview()).getByRole('button', { name: 'Send this id to OSV' });
    await ask.waitFor();
    assert.deepEqual(feeds.asked(), []);
    await ask.click();
    await ask.waitFor({ state: 'hidden' });
    await retry(() => assert.deepEqual(feeds.asked(), [`/api.osv.dev/v1/vulns/${idOf(1)}`]));
  });

  it('drops the service in both windows and on disk when one signs out', async () => {
    await second.runCommand('CVE Lens: Search Findings');
    await second.quickPickRows('Show all findings').waitFor();
    await second.typeInQuickPick('package:alpha-package');
    await second.page.keyboard.press('Enter');
    await findings(second).row('Search: package:alpha').waitFor();
    await second.runCommand('CVE Lens: Filter Findings');
    await second.page.getByPlaceholder(/Part of a package/).fill('alpha');
    await findings(second).row('Filter: alpha').waitFor();

    await first.runCommand('CVE Lens: Show Fix Plan');
    await sidebarView(first, 'Fix Plan').row('No fix for alpha-package').waitFor();

    const asked = feeds.asked('CVE-2024-9');
    await first.runCommand('CVE Lens: Sign Out');
    await first.notifications('Signed out of').waitFor();
    for (const window of [first, second]) {
      await findings(window).says('You are signed out');
      await showsNothingOf(window, /alpha|CVE-2024|GHSA/);
    }
    await holdsNothingOf('alpha', alpha.url);
    assert.deepEqual([feeds.asked('CVE-2024-9'), feeds.asked(GHSA)], [asked, []]);
  });

  it('drops one service on signing in to another', async () => {
    await first.runCommand('CVE Lens: Sign In');
    await signIn(first, alpha, 'Access token');
    await eventually(() => filesHolding(home, 'Told by alpha').length > 0);
    await first.runCommand('CVE Lens: Sign In');
    await signIn(first, beta, 'Access token');
    await findings(first).row('beta-package').waitFor();
    await showsNothingOf(first, /alpha/);
    await holdsNothingOf('alpha', alpha.url);
  });
});
