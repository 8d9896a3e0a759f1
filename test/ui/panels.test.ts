import assert from 'node:assert/strict';
import http from 'node:http';
import axe from 'axe-core';
import type { Frame } from 'playwright-core';
import { startServe } from '../support/cli';
import { IDS, startFeedServer } from '../support/feedServer';
import { pickId } from '../support/lookUp';
import { listen } from '../support/loopback';
import { HOSTILE, hostileRecord, hugeRecord, PANEL_IDS, panelDataFolder } from '../support/panelData';
import { tempFolder } from '../support/temp';
import { eventually, retry, startWorkbench, type Workbench } from '../support/workbench';

const REPORT = {
  SchemaVersion: 2,
  ArtifactName: '.',
  Results: [
    {
      Target: 'requirements.txt',
      Class: 'lang-pkgs',
      Type: 'pip',
      Vulnerabilities: [
        {
          VulnerabilityID: PANEL_IDS.whole,
          PkgName: 'example',
          InstalledVersion: '1.0',
          FixedVersion: '1.1',
          Severity: 'HIGH',
        },
      ],
    },
  ],
};

describe('panels @slow', () => {
  let serve, feeds, relay;
  let workbench: Workbench;
  let panel: Frame;
  /** Sees each request before it goes on to the service. It may delay it, or answer it. */
  let intercept: (url: string, response: http.ServerResponse) => unknown;

  before(async () => {
    [serve, feeds] = await Promise.all([
      startServe(['--offline', '--data', panelDataFolder()]),
      startFeedServer(),
    ]);
    relay = await listen(async ({ url, headers }, response) => {
      await intercept?.(url, response);
      if (!response.writableEnded && url === `/api/cves/${PANEL_IDS.hostile}`) {
        response.setHeader('content-type', 'application/json').end(JSON.stringify(hostileRecord));
      }
      if (!response.writableEnded) {
        http
          .get(serve.url + url, { headers }, (reply) =>
            reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
          )
          .on('error', () => response.destroy());
      }
    });
    workbench = await startWorkbench({
      folder: tempFolder({
        'requirements.txt': '# Tools\nexample==1.0\n',
        'trivy.json': JSON.stringify(REPORT),
      }),
      env: { CVE_LENS_URL: relay.url, CVE_LENS_TOKEN: serve.token },
      settings: { 'cveLens.feedMirror': feeds.url },
    });
  });
  afterEach(() => (intercept = undefined));
  after(async () => {
    await workbench?.close();
    await Promise.all([relay, serve, feeds].map((server) => server?.close()));
  });

  const button = (name: string) => panel.getByRole('button', { name, exact: true });
  const part = (name: string) => panel.getByRole('region', { name, exact: true });
  const tabs = () => workbench.page.locator('.tabs-container .tab');
  const shows = (pattern: RegExp, selector = 'main') =>
    retry(async () => assert.match(await panel.locator(selector).innerText(), pattern));
  const settled = () => panel.getByRole('progressbar').waitFor({ state: 'detached' });

  async function lookUp(id: string, heading = id) {
    await pickId(workbench, id);
    panel = await workbench.webview();
    await panel.getByRole('heading', { name: heading }).waitFor();
  }

  async function openHistory() {
    await button('History').click();
    await panel.locator('canvas').waitFor();
    await settled();
  }

  async function assertAccessible() {
    await panel.evaluate(axe.source);
    const { violations } = await panel.evaluate<axe.AxeResults>('axe.run()');
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    assert.deepEqual(
      serious.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`),
      ),
      [],
    );
  }

  async function assertOnlyText() {
    await settled();
    assert.ok((await panel.locator('main').innerText()).includes(HOSTILE));
    assert.equal(
      await panel
        .locator('body :is(script, img, iframe), a:not([href^="https://"], [href^="http://"])')
        .count(),
      0,
    );
    assert.equal(await panel.title(), 'CVE Lens');
  }

  it('leads from a look-up to the verdict, its reasons and the whole record', async () => {
    await lookUp(PANEL_IDS.whole);
    await shows(/Exploited\s+On the known-exploited list since 2026-06-21\. Used in ransomware/, '.verdict');
    await shows(
      /EPSS v5\s+64%\s+98th percentile\s+CVSS 4\.0\s+9\.3[^]*2026-07-12[^]*Apply the update/,
      'header',
    );
    await settled();
    assert.match(
      await part('CVSS').innerText(),
      /Attack Requirements\s+None[^]*9\.8[^]*Authentication\s+None/,
    );
    assert.match(
      await part('Exploitation').innerText(),
      /Not seen\s+8–30 days ago\s+Seen\s+31–90 days ago\s+Unknown/,
    );
    assert.match(
      await part('Critical indicators').innerText(),
      /Exploitation\s+\+0\.8[^]*Vendor\s+−0\.2\s+Decreases/,
    );
    assert.match(await part('Malware hashes').innerText(), /c{64}/);
    assert.equal(await part('References').getByRole('link').count(), 8);
    await button('Show 12 more').click();
    await eventually(async () => (await part('References').getByRole('link').count()) === 20);
    assert.ok(!(await panel.content()).includes(serve.token));
    await assertAccessible();
  });

  it('follows to the history: a chart that the keyboard reads, its table, and the changes in words', async () => {
    await openHistory();
    await shows(/2026-07-01\s+EPSS v4\s+EPSS v5\s+64%/, '.readout');
    const spare = await panel.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
      const context = document.createElement('canvas').getContext('2d');
      context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
      const plotted = document.querySelector('.u-over').getBoundingClientRect();
      return (
        canvas.getBoundingClientRect().right - plotted.right - context.measureText('2026-08-08').width / 2
      );
    });
    assert.ok(spare >= 0, 'a date at the end of the axis is whole');
    await panel.getByRole('img', { name: /^Chart/ }).press('Home');
    await shows(/2026-05-26\s+EPSS v4\s+2\.1%\s+EPSS v5\s+Likely from 10%/, '.readout');
    assert.deepEqual(await panel.locator('.mark').allInnerTexts(), [
      'Published',
      'First exploit',
      'EPSS v5 begins',
      'Added to KEV',
    ]);
    await shows(
      /EPSS v4 2\.1% → EPSS v5 64%: model change[^]*CVSS 3\.1 8\.8 → 9\.8: Privileges Required Low → None/,
    );
    await assertAccessible();
    await button('Table').click();
    await button('Percentile').click();
    await shows(/2026-07-01\s+98th/, 'table');
    await button('Chart').click();
  });

  it('goes back and forward in one tab, and keeps its history over a reload', async () => {
    await button('Back').click();
    await part('Description').waitFor();
    await workbench.reload();
    panel = await workbench.webview();
    await part('Description').waitFor();
    await button('Forward').click();
    await part('Changes').waitFor();
    await lookUp(PANEL_IDS.rejected);
    await shows(new RegExp(`Exploited[^]*as a duplicate[^]*Replaced by ${PANEL_IDS.whole}`));
    assert.deepEqual(await tabs().allInnerTexts(), [PANEL_IDS.rejected]);
  });

  it('never lets a slow reply for an earlier id replace a later one', async () => {
    const held = [];
    intercept = (url, response) =>
      url.includes(PANEL_IDS.slow) && new Promise((release) => held.push({ url, response, release }));
    await button(PANEL_IDS.whole).click();
    await button(PANEL_IDS.slow).click();
    await eventually(() => held.some(({ url }) => url.endsWith(PANEL_IDS.slow)));
    await button('Back').click();
    await shows(/A crafted header/);
    intercept = undefined;
    held.forEach(({ release }) => release());
    await eventually(() =>
      held.some(({ url, response }) => url.endsWith(PANEL_IDS.slow) && response.writableFinished),
    );
    await button('Watch').click();
    await button('Stop Watching').click();
    await button('Watch').waitFor();
    assert.doesNotMatch(await panel.locator('main').innerText(), /The slow one/);
    await shows(/A crafted header/);
  });

  it('lets one section fail alone, and retries it', async () => {
    await openHistory();
    intercept = (url, response) => url.endsWith('/malware') && response.end('<html>');
    await button('Details').click();
    const retryButton = part('Malware hashes').getByRole('button', { name: 'Retry' });
    await retryButton.waitFor();
    await shows(/Seen this month/);
    intercept = undefined;
    await retryButton.click();
    await shows(/c{64}/);
  });

  it('shows markup in every field as text, and links to nothing but the web', async () => {
    await lookUp(PANEL_IDS.hostile);
    await shows(/javascript:alert\(1\)/);
    await assertOnlyText();
    await openHistory();
    await assertOnlyText();
  });

  it('draws only the start of a 690 KB record and of a history of 2,000 entries', async () => {
    assert.ok(JSON.stringify(hugeRecord).length > 690_000);
    await lookUp(PANEL_IDS.huge);
    await button('Show 500 more of 5,992').waitFor();
    assert.ok((await panel.locator('main *').count()) < 500);
    await openHistory();
    await button('Show 500 more of 1,970').click();
    await eventually(async () => (await part('Changes').getByRole('listitem').count()) === 530);
  });

  it('leads from an advisory to its CVE, or says that there is none', async () => {
    await lookUp(IDS.aliasOfExploited, IDS.exploited);
    await shows(new RegExp(IDS.aliasOfExploited), 'header');
    await lookUp(IDS.withoutCve);
    await shows(/It has no CVE/);
  });

  it("gives a project's finding a page, which opens its file", async () => {
    await lookUp(PANEL_IDS.whole);
    await button('example 1.0').click();
    await shows(/Exploited[^]*Fixed in\s+1\.1[^]*Suppress[^]*requirements\.txt:2/);
    await button('Open File').click();
    await workbench.page.locator('.statusbar-item', { hasText: 'Ln 2, Col 1' }).waitFor();
    await workbench.runCommand('View: Close Editor');
  });

  it("gives a service's finding a page, with its CVEs worst first", async () => {
    await lookUp(PANEL_IDS.whole);
    await button('Outdated web server').click();
    await shows(new RegExp(`Exploited[^]*${PANEL_IDS.whole} Exploited[^]*${PANEL_IDS.huge} Unlikely`));
    await shows(/Server: example\/1\.0[^]*gateway[^]*8443/);
    await assertAccessible();
    await lookUp(PANEL_IDS.hostile);
    await part('This project').getByRole('button').first().click();
    await part('Scan output').waitFor();
    await assertOnlyText();
  });

  it('opens a page to the side, where later look-ups leave it', async () => {
    await button('Back').click();
    await part('CVSS').waitFor();
    await button('Open to the Side').click();
    await eventually(async () => (await tabs().count()) === 2);
    await pickId(workbench, PANEL_IDS.whole);
    await retry(async () =>
      assert.deepEqual(await tabs().allInnerTexts(), [PANEL_IDS.whole, PANEL_IDS.hostile]),
    );
  });
});
