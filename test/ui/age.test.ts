import { osvRecord } from '../support/advisories';
import { ageDataFolder, daysAgo } from '../support/age';
import { IDS, startFeedServer } from '../support/feedServer';
import { typeInLookUp } from '../support/lookUp';
import { npmLockfile } from '../support/scans';
import { sidebarView } from '../support/sidebar';
import { tempFolder } from '../support/temp';
import { startWorkbench } from '../support/workbench';

const MANIFEST = '{\n  "dependencies": {\n    "dash": "^1.0.0"\n  }\n}\n';
const ADVISORY = osvRecord('GHSA-5555-6666-7777', 'npm', 'dash', 'introduced 0, fixed 1.0.5', {
  aliases: [IDS.unlikely],
});

describe('old and missing data in the editor @slow', () => {
  let feeds, workbench, findings;
  const fail = (hosts?: RegExp) =>
    (feeds.intercept = (url, response) => hosts?.test(url) && response.writeHead(403).end());
  const refresh = () => workbench.runCommand('CVE Lens: Refresh');
  const lensSays = (text) => workbench.lenses().filter({ hasText: text }).first().waitFor();

  before(async () => {
    feeds = await startFeedServer();
    feeds.data.advisories[ADVISORY.id] = ADVISORY;
    feeds.data.advisories[IDS.unlikely] = { aliases: [ADVISORY.id] };
    workbench = await startWorkbench({
      folder: tempFolder({
        'package.json': MANIFEST,
        'package-lock.json': npmLockfile(MANIFEST, { dash: ['1.0.0'] }),
        'notes.txt': `\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n${IDS.unlikely}\n`,
      }),
      settings: {
        'cveLens.feedMirror': feeds.url,
        'cveLens.osv.enabled': true,
        'npm.fetchOnlinePackageInfo': false,
      },
    });
    findings = sidebarView(workbench, 'Findings');
  });
  after(() => Promise.all([workbench?.close(), feeds.close()]));

  it('gives the age of old advisories beside "No findings"', async () => {
    await workbench.runCommand('Focus on Findings View');
    await findings.row('No findings').waitFor();
    fail(/osv/);
    ageDataFolder(workbench.home, 9);
    await refresh();
    await findings.says(`${daysAgo(9)}, 9 days old`);
  });

  it('says that OSV is unavailable in the lens, and recovers with Retry on the page', async () => {
    await workbench.openFile('notes.txt');
    await lensSays('unknown for this project (OSV unavailable)');
    await workbench.lenses().first().click();
    const impact = (await workbench.webview()).getByRole('region', { name: 'This project' });
    await impact.getByText('Unknown for this project').waitFor();

    feeds.data.matches['npm|dash|1.0.0'] = [ADVISORY.id];
    fail();
    await impact.getByRole('button', { name: 'Retry' }).click();
    await impact.getByText('Affects this project').waitFor();
  });

  it('notifies of the advisory that is new for the project', async () => {
    await workbench.notifications(`${IDS.unlikely}: new advisory for dash 1.0.0.`).waitFor();
  });

  it("shows a stored list's date beside the verdict, and Unknown past the limit", async () => {
    fail(/known_exploited/);
    for (const [days, text] of [
      [3, `Unlikely (KEV as of ${daysAgo(3)})`],
      [7, `Unknown (KEV as of ${daysAgo(10)}, 10 days old)`],
    ]) {
      ageDataFolder(workbench.home, days);
      await refresh();
      await findings.row(text).waitFor();
      await typeInLookUp(workbench, IDS.unlikely, text);
      await workbench.page.keyboard.press('Escape');
    }
  });

  it('does not say on the page that no exploitation is reported, past the limit', async () => {
    const page = await workbench.webview();
    await page.getByText(`Unknown. This was last checked on ${daysAgo(10)}.`).waitFor();
    await page.getByText('None is reported.').waitFor({ state: 'hidden' });
  });
});
