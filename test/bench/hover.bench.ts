import { osvRecord } from '../support/advisories';
import { bench, report } from '../support/bench';
import { npmProject } from '../support/codeUsage';
import { runInExtensionHost } from '../support/extensionHost';
import { IDS, startFeedServer } from '../support/feedServer';
import { tempFolder } from '../support/temp';

const PACKAGES = Array.from({ length: 5000 }, (_, n) => `package-${n}`);
const ADVISORY = 'GHSA-aaaa-bbbb-cccc';

bench(async () => {
  const feeds = await startFeedServer();
  feeds.data.advisories[IDS.exploited] = { aliases: [ADVISORY] };
  feeds.data.advisories[ADVISORY] = osvRecord(ADVISORY, 'npm', 'package-4000', 'introduced 0, fixed 1.0.1');
  const { ours, bare } = await runInExtensionHost(`${__dirname}/hover.host.ts`, {
    folder: tempFolder({ ...npmProject(PACKAGES), 'index.js': "require('package-4000');\n" }),
    input: { id: IDS.exploited },
    settings: { 'cveLens.feedMirror': feeds.url },
  });
  const measure = 'Cached hover with usage, p95';
  report(
    { measure, value: ours, unit: 'ms' },
    { measure: `${measure}, against a constant`, value: ours / bare, unit: 'x', target: 1.2 },
  );
});
