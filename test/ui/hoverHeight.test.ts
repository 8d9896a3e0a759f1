import assert from 'node:assert/strict';
import { osvRecord } from '../support/advisories';
import { IDS, startFeedServer } from '../support/feedServer';
import { packageLock, trivyReport } from '../support/reports';
import { tempFolder } from '../support/temp';
import { retry, startWorkbench } from '../support/workbench';

const LOG4J = 'org.apache.logging.log4j:log4j-core';
const POM = `<project>
  <groupId>com.example</groupId><artifactId>billing</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId><artifactId>log4j-core</artifactId><version>2.14.1</version>
    </dependency>
  </dependencies>
</project>`;
const LONG = 'A remote user who can control a log message can run code that is loaded from a server '.repeat(
  20,
);

describe('the height of a hover, in a window and a side bar of the default size @slow', () => {
  const others = Array.from({ length: 12 }, (_, n) => `CVE-2024-9${1000 + n}`);
  let feeds, workbench;

  before(async () => {
    feeds = await startFeedServer();
    const { cves, advisories } = feeds.data;
    cves[IDS.exploited].description = LONG;
    others.forEach((id) => (cves[id] = { epss: [0.02, 0.5], archived: 1 }));
    const record = osvRecord(IDS.aliasOfExploited, 'Maven', LOG4J, 'introduced 2.0, fixed 2.15.0', {
      aliases: [IDS.exploited],
    });
    advisories[record.id] = record;
    advisories[IDS.exploited] = { aliases: [record.id] };
    const flaws = [IDS.exploited, ...others].map((id) => ({ id, name: 'widget' }));
    workbench = await startWorkbench({
      folder: tempFolder({
        'services/billing/pom.xml': POM,
        'web/package-lock.json': packageLock({ widget: '1.0.0' }),
        'web/trivy.json': trivyReport('package-lock.json', flaws),
        'notes.md': `${IDS.exploited}\n`,
      }),
      settings: { 'cveLens.feedMirror': feeds.url },
    });
    await workbench.runCommand('View: Show CVE Lens');
  });
  after(() => Promise.all([workbench?.close(), feeds?.close()]));

  async function assertFits(text, content: RegExp) {
    const hover = await retry(async () => {
      const shown = await workbench.hoverOver(text);
      assert.match(await shown.innerText(), content);
      return shown;
    });
    const height = await hover.locator('.monaco-hover-content').evaluate((element) => element.scrollHeight);
    assert.ok(height > 80 && height <= 250, `It is ${height} pixels high.`);
  }

  it('is at most 250 pixels for Log4Shell in a project that it affects', async () => {
    await workbench.openFile('notes.md');
    await assertFits(
      IDS.exploited,
      /Exploited · CVE-2021-44228 · EPSS.*CVSS[^]*Affects this project.*Fixed in[^]*A remote user[^]*Upgrade · Details.*as of/,
    );
  });

  it('is at most 250 pixels for a dependency, with its three worst findings and its diagnostic', async () => {
    await workbench.openFile('web/package-lock.json');
    await assertFits('widget', /Exploited · widget 1\.0\.0[^]*13 CVEs([^]*?Suppress\s){3}.*Show all 13/s);
  });

  it('is at most 250 pixels with a warning, which comes before the project', async () => {
    feeds.intercept = (url, response) => url.includes('first.org') && response.writeHead(403).end();
    await workbench.runCommand('CVE Lens: Refresh');
    await workbench.openFile('notes.md');
    await assertFits(IDS.exploited, /EPSS.*403[^]*Affects this project[^]*Retry/);
  });
});
