import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startServe } from '../support/cli';
import { IDS, startFeedServer } from '../support/feedServer';
import { typeInLookUp } from '../support/lookUp';
import { sidebarView } from '../support/sidebar';
import { tempFolder } from '../support/temp';
import { eventually, retry, startWorkbench } from '../support/workbench';

const MARKUP = '<script>x</script> **b** [a](javascript:x) $(bug)';
const idOf = (n) => `CVE-2024-${900_000 + n}`;
const jsonLines = (items) => items.map((item) => JSON.stringify(item)).join('\n');
const withMarkup = (names) => Object.fromEntries(names.split(' ').map((name) => [name, MARKUP]));

function dataFolder() {
  const cves = Array.from({ length: 120 }, (_, n) => ({
    identifier: idOf(n),
    description: n === 0 ? MARKUP : 'A flaw.',
    platforms: [n === 0 ? withMarkup('vendor product') : { vendor: 'acme' }],
    cwes: n === 0 ? [withMarkup('identifier name')] : [],
    has_exploitation_activity: n === 0,
    scores: { epss_v5: { score: n / 200 }, epss_v4: { score: 0.001 } },
  }));
  const finding = (n, fields) => ({
    finding_id: `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`,
    cve_identifiers: [idOf(n)],
    ...fields,
  });
  return tempFolder({
    'cves.jsonl': jsonLines(cves),
    'findings.jsonl': jsonLines([
      finding(
        0,
        withMarkup(
          'asset_display_name state severity vendor vendor_issue_id title description affected_package affected_file_path remediation',
        ),
      ),
      finding(50, { affected_package: 'widget', state: 'open', cve_identifiers: [idOf(50), idOf(60)] }),
      finding(40, { affected_package: 'gadget', state: 'accepted' }),
    ]),
    'saved_queries.jsonl': jsonLines([
      { id: 'acme', name: 'Acme products', query_string: 'vendor:acme' },
      { id: 'markup', name: MARKUP, query_string: 'verdict:exploited' },
    ]),
  });
}

describe('the side bar, with a service and no folder', () => {
  let feeds, service, workbench, page, findings, queries, data;
  const visible = (text) => text.replaceAll('\u200b', '');

  async function enter(text) {
    await workbench.typeInQuickPick(text);
    await page.keyboard.press('Enter');
  }

  before(async () => {
    data = ['--offline', '--data', dataFolder()];
    [feeds, service] = await Promise.all([startFeedServer(), startServe(data)]);
    workbench = await startWorkbench({
      settings: { 'cveLens.feedMirror': feeds.url, 'cveLens.service.url': service.url },
    });
    ({ page } = workbench);
    [findings, queries] = ['Findings', 'Saved Queries'].map((title) => sidebarView(workbench, title));
    await workbench.runCommand('View: Show CVE Lens');
  });

  after(() => Promise.all([workbench?.close(), service?.close(), feeds?.close()]));

  it('shows welcome text, and says that the user is signed out', async () => {
    await findings.says(/You are signed out.*Open a folder/s);
    await queries.says(/Save a query.*You are signed out/s);
    await page.locator('.part.sidebar').getByRole('button', { name: 'Sign In' }).first().click();
    await workbench.answer('base URL', service.url);
    await workbench.pick('Access token');
    await workbench.answer('access token', service.token);
    await findings.says('3 findings');
  });

  it('shows markup in every field as text, in rows and tooltips', async () => {
    await findings.row(/^Exploited1$/).waitFor();
    await queries.row('<script>').waitFor();
    assert.ok(visible(await findings.row(idOf(0)).textContent()).includes(MARKUP));
    const tooltip = page.locator('.monaco-hover:visible', { hasText: 'Details' });
    // A row that is drawn again, as its CVE's record arrives, loses its tooltip.
    await retry(async () => {
      await page.mouse.move(0, 0);
      await findings.row('<script>').hover();
      assert.ok(visible(await tooltip.textContent({ timeout: 5000 })).includes(MARKUP));
      assert.deepEqual(await tooltip.locator('a').allTextContents(), ['Details', 'History']);
    });
    assert.ok(
      [...(await findings.labels()), ...(await queries.labels())]
        .map(visible)
        .filter((label) => label === MARKUP).length === 1,
    );
    assert.equal(
      await page.locator('.part.sidebar, .monaco-hover').locator('script, .codicon-bug').count(),
      0,
    );
  });

  it('searches findings, shows the query, and expands a finding to its CVEs', async () => {
    await workbench.runCommand('CVE Lens: Search Findings');
    await workbench.quickPickRows('Show all findings').waitFor();
    await enter('package:widget');
    await findings.row('Search: package:widget1 match').waitFor();
    await findings.expand(/^CVE.*widget/);
    await retry(async () =>
      assert.deepEqual(await findings.labels(), [
        'Search: package:widget',
        'Likely',
        idOf(50),
        idOf(60),
        idOf(50),
        'Service findings read.',
      ]),
    );
    await findings.pressOnRow('Search:', 'Clear');
    await findings.row(/^Exploited1$/).waitFor();
  });

  it("shows the service's reason for refusing a query", async () => {
    await workbench.runCommand('CVE Lens: Search Findings');
    await workbench.quickPickRows('Show all findings').waitFor();
    await enter('pakage:widget');
    await findings.says(/pakage.*package/s);
    await findings.pressOnRow('Search:', 'Clear');
  });

  it('filters by state and text, and groups by package', async () => {
    await workbench.runCommand('CVE Lens: Group Findings By...');
    await workbench.pick('Package');
    await workbench.runCommand('CVE Lens: Filter Findings');
    await workbench.pick('State: accepted');
    await enter('get');
    await retry(async () =>
      assert.deepEqual(await findings.labels(), [
        'Filter: get · accepted',
        'gadget',
        idOf(40),
        'Service findings read.',
      ]),
    );
    await findings.header.click();
  });

  it('runs a shared query, worst first and in pages', async () => {
    await queries.expand('Acme products');
    await queries.row('Acme products119 CVEs').waitFor();
    assert.deepEqual((await queries.labels()).slice(1, 3), [idOf(119), idOf(118)]);
    const showsAtEnd = (text) =>
      eventually(async () => {
        await page.keyboard.press('End');
        return queries.row(text).isVisible();
      });
    await showsAtEnd('Show More100 of 119');
    await queries.row('Show More').click();
    await showsAtEnd(idOf(1));
    await page.keyboard.press('Home');
    await queries.expand('Acme products');
  });

  it('exports a shared query', async () => {
    const file = path.join(tempFolder(), 'shared.csv');
    await workbench.chooseFromMenu(queries.row('Acme products'), 'Export All Results');
    await workbench.pick('CSV');
    await workbench.saveAs('.csv', file);
    await workbench.notifications('Exported 119 CVEs').waitFor();
    assert.equal(fs.readFileSync(file, 'utf8').match(/^CVE-2024-/gm).length, 119);
  });

  it("adds a valid query of the user's own, runs it on the cache, and removes it", async () => {
    await workbench.runCommand('CVE Lens: Add Saved Query...');
    await workbench.quickPickRows('verdict:').waitFor();
    await enter('score:high ');
    await workbench.quickPickRows('score').locator('.codicon-error').waitFor();
    await enter('verdict:exploited');
    await workbench.answer('name to show', 'Mine');
    await queries.expand('Mine');
    await queries.row('Only cached CVEs').waitFor();
    await queries.row(`${idOf(0)}Exploited`).waitFor();
    await queries.pressOnRow('Mine', 'Remove Query');
    await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Remove' }).click();
    await queries.row('Mine').waitFor({ state: 'hidden' });
  });

  it('says why a query failed, and retries it', async () => {
    await service.close();
    await queries.expand('<script>');
    await queries.row('Retry').waitFor();
    service = await startServe([...data, '--port', new URL(service.url).port]);
    await queries.row('Retry').click();
    await queries.row(`${idOf(0)}Exploited`).waitFor();
  });

  it('keeps nothing of the service after Sign Out, and sends none of its ids to the public feeds', async () => {
    await typeInLookUp(workbench, idOf(50), /Likely/);
    await workbench.pick(new RegExp(`${idOf(50)}.*Likely`));
    await page.locator('.tab.active', { hasText: idOf(50) }).waitFor();
    await workbench.runCommand('CVE Lens: Focus on Findings View');
    await findings.row('gadget').waitFor();
    await findings.row(idOf(40)).click();
    await (await workbench.webview()).getByText('Accepted').first().waitFor();
    // An expanded finding loads its CVEs again at each redraw.
    await findings.expand(idOf(40));
    await findings.rows(idOf(40)).nth(1).waitFor();

    // Only the id that was looked up by hand has gone to OSV, to learn which packages it affects.
    const askedBefore = feeds.asked('CVE-2024-9');
    assert.deepEqual(askedBefore, [`/api.osv.dev/v1/vulns/${idOf(50)}`]);

    await workbench.runCommand('CVE Lens: Sign Out');
    await workbench.notifications('Signed out of').waitFor();
    await findings.says(/You are signed out/);
    await page.locator('.tab').waitFor({ state: 'hidden' });
    await retry(async () =>
      assert.doesNotMatch(await page.locator('.part.sidebar').innerText(), /CVE-2024|Acme|gadget/),
    );

    await workbench.runCommand('CVE Lens: Refresh');
    // The recent ids are looked up as the picker opens. Another id's answer shows that the feeds have been reached.
    await typeInLookUp(workbench, IDS.likely, /Likely/);
    await workbench.typeInQuickPick('');
    await workbench.quickPickRows().first().waitFor({ state: 'hidden' });
    await page.keyboard.press('Escape');
    assert.deepEqual(feeds.asked('CVE-2024-9'), askedBefore);
  });
});
