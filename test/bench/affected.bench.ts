import { osvRecord } from '../support/advisories';
import { bench, report } from '../support/bench';
import { runInExtensionHost } from '../support/extensionHost';
import { IDS, startFeedServer } from '../support/feedServer';
import { packageLock } from '../support/reports';
import { tempFolder } from '../support/temp';

const PACKAGES = 5000;
const ADVISORY = 'GHSA-aaaa-bbbb-cccc';

bench(async () => {
  const versions = Object.fromEntries([...Array(PACKAGES).keys()].map((n) => [`package-${n}`, '1.0.0']));
  const feeds = await startFeedServer();
  feeds.data.advisories[IDS.exploited] = { aliases: [ADVISORY] };
  feeds.data.advisories[ADVISORY] = osvRecord(ADVISORY, 'npm', 'package-4000', 'introduced 0, fixed 1.0.1');
  const { ours, bare } = await runInExtensionHost(`${__dirname}/affected.host.ts`, {
    folder: tempFolder({ 'package-lock.json': packageLock(versions) }),
    input: { id: IDS.exploited },
    settings: { 'cveLens.feedMirror': feeds.url },
  });
  const measure = 'Cached hover with 5,000 packages, p95';
  report(
    { measure, value: ours, unit: 'ms' },
    { measure: `${measure}, against a constant`, value: ours / bare, unit: 'x', target: 1.5 },
  );
});
