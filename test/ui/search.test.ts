import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli } from '../support/cli';
import { sidebarView } from '../support/sidebar';
import { tempFolder } from '../support/temp';
import { retry, startWorkbench } from '../support/workbench';

const RECORDS = [
  ['CVE-2020-900001', 0.002, 'A crash in the widget parser.'],
  ['CVE-2021-900002', 0.6, '=1+1 in the widget $(flame) runs code.'],
  ['CVE-2022-900003', 0.03, 'The gadget leaks a key.'],
].map(([identifier, score, description]) => ({ identifier, description, scores: { epss_v5: { score } } }));

describe('Search CVEs @slow', () => {
  const folder = tempFolder({
    'bulk.jsonl': RECORDS.map((record) => JSON.stringify(record)).join('\n'),
    '.vscode/settings.json': JSON.stringify({
      'cveLens.savedQueries': [{ name: 'Theirs', query: 'gadget' }],
    }),
  });
  const projectSettings = path.join(folder, '.vscode', 'settings.json');
  let workbench;

  before(async () => {
    workbench = await startWorkbench({ folder, settings: { 'cveLens.offline': true } });
    await workbench.runCommand('CVE Lens: Search CVEs');
  });
  after(() => workbench?.close());

  const rows = async () => (await workbench.quickPickRows().allInnerTexts()).join('\n');
  const shows = (pattern) => retry(async () => assert.match(await rows(), pattern));
  const button = (name) => workbench.page.locator('.quick-input-titlebar').getByRole('button', { name });
  const queries = () => sidebarView(workbench, 'Saved Queries');
  const savedIn = (file) =>
    JSON.parse(fs.readFileSync(file, 'utf8'))['cveLens.savedQueries'].map(({ name }) => name);

  async function exportAsCsv(name) {
    await workbench.pick('CSV');
    await workbench.saveAs('cves.csv', path.join(folder, name));
  }

  it('says that there is only a cache, and offers the download', async () => {
    await shows(/^Download All CVEs\s+There is no offline copy/);
  });

  it('shows matches as they are typed, worst first, with their text as text', async () => {
    const { status } = await runCli(['sync', '--from', 'bulk.jsonl'], { cwd: folder, home: workbench.home });
    assert.equal(status, 0);
    await retry(async () => {
      await workbench.typeInQuickPick('');
      await workbench.typeInQuickPick('widg');
      await workbench.quickPickRows('CVE-2020-900001').waitFor({ timeout: 1500 });
    });
    await shows(/^CVE-2021-900002\s*Likely · EPSS v5 60%.*\(flame\).*CVE-2020-900001\s*Unlikely/s);
    assert.equal(await workbench.quickPickRows().count(), 2);
  });

  it('keeps that order when the text resembles the ids', async () => {
    await workbench.typeInQuickPick('CVE-202');
    await shows(/CVE-2021-900002.*CVE-2022-900003.*CVE-2020-900001/s);
  });

  it('completes a key, then its value', async () => {
    await workbench.typeInQuickPick('widget verd');
    await workbench.pick('verdict:');
    await workbench.pick('verdict:unlikely');
    await shows(/^CVE-2020-900001/);
    assert.equal(
      await workbench.page.locator('.quick-input-box input').inputValue(),
      'widget verdict:unlikely ',
    );
  });

  it('explains a bad query in place', async () => {
    await workbench.typeInQuickPick('widget vendr:acme');
    await shows(/Unknown key "vendr" at position 8.*Did you mean "vendor"/s);
  });

  it('exports all matches as CSV, with formulas kept as text', async () => {
    const file = path.join(folder, 'out.csv');
    await workbench.typeInQuickPick('widget');
    await button(/Export/).click();
    await exportAsCsv('out.csv');
    await workbench.notifications('Exported 2 CVEs to out.csv').waitFor();
    assert.match(fs.readFileSync(file, 'utf8'), /\nCVE-2021-900002,Likely,0.6,.*,'=1\+1/);
  });

  it("saves the query for the user, beside the project's own", async () => {
    await workbench.runCommand('CVE Lens: Search CVEs');
    await workbench.page.getByPlaceholder(/a phrase/).fill('widget score:>10');
    await button(/Save/).click();
    await workbench.page.locator('.quick-input-message', { hasText: 'name to show' }).waitFor();
    await workbench.page.keyboard.press('Enter');
    await workbench.quickPickRows('For this project').waitFor();
    await workbench.page.keyboard.press('Enter');
    await queries()
      .row(/^widget score:>10user/)
      .waitFor();
    await queries()
      .row(/^Theirsproject/)
      .waitFor();
    assert.deepEqual(savedIn(projectSettings), ['Theirs']);
    await retry(() => assert.deepEqual(savedIn(workbench.profile.settingsFile), ['widget score:>10']));
  });

  it('saves a query for the project when that is chosen', async () => {
    await workbench.runCommand('CVE Lens: Add Saved Query...');
    await workbench.page.getByPlaceholder(/Words or filters/).fill('parser');
    await workbench.page.keyboard.press('Enter');
    await workbench.answer('name to show', 'Ours');
    await workbench.pick('For this project');
    await queries()
      .row(/^Oursproject/)
      .waitFor();
    await retry(() => assert.deepEqual(savedIn(projectSettings), ['Theirs', 'Ours']));
  });

  it("exports a saved query from its row's menu", async () => {
    await workbench.chooseFromMenu(queries().row('Theirs'), 'Export All Results');
    await exportAsCsv('saved.csv');
    await workbench.notifications('Exported 1 CVE to saved.csv').waitFor();
    assert.match(fs.readFileSync(path.join(folder, 'saved.csv'), 'utf8'), /\nCVE-2022-900003,/);
  });

  it('opens the result for the text in the box when Enter follows it at once', async () => {
    await workbench.runCommand('CVE Lens: Search CVEs');
    await workbench.page.getByPlaceholder(/a phrase/).fill('gadget');
    await workbench.quickPickRows('CVE-2022-900003').waitFor();
    // In one turn of the page, so that no row can arrive in between.
    await workbench.page.getByPlaceholder(/a phrase/).evaluate((input: HTMLInputElement) => {
      input.value = 'CVE-2020-900001';
      input.dispatchEvent(new Event('input', { bubbles: true }));
      input.dispatchEvent(
        new KeyboardEvent('keydown', { key: 'Enter', code: 'Enter', keyCode: 13, bubbles: true }),
      );
    });
    await workbench.page.locator('.tab', { hasText: 'CVE-2020-900001' }).waitFor();
    await workbench.runCommand('View: Close All Editors');
  });

  it('opens the details of the chosen CVE', async () => {
    await workbench.runCommand('CVE Lens: Search CVEs');
    await workbench.page.getByPlaceholder(/a phrase/).fill('gadget');
    await workbench.pick('CVE-2022-900003');
    await workbench.page.locator('.tab', { hasText: 'CVE-2022-900003' }).waitFor();
  });
});
