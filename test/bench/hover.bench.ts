import fs from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { bench, report } from '../support/bench';
import { activationBytes } from '../support/bundles';
import { runInExtensionHost } from '../support/extensionHost';
import { CRITICAL } from '../support/feedData';
import { IDS, startFeedServer } from '../support/feedServer';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

bench(async () => {
  const lockfile = fs.readFileSync(sharedPath('data', 'lockfiles', 'pnpm-lock.yaml'), 'utf8');
  const large = lockfile.repeat(Math.ceil(20e6 / lockfile.length));
  const folder = tempFolder({
    'large/pnpm-lock.yaml': large,
    'long/pnpm-lock.yaml': large.split('\n', 290_000).join('\n'),
  });
  const feeds = await startFeedServer();
  let [open, mostAtOnce] = [0, 0];
  feeds.intercept = async (url) => {
    if (!url.endsWith('-counting')) {
      mostAtOnce = Math.max(mostAtOnce, ++open);
      // Replies that come at once would never overlap.
      await pause(20);
      open--;
    }
  };
  const manyIds = [...Array(444).keys()].map((n) => `CVE-2023-${800000 + n}`);
  manyIds.forEach((id) => (feeds.data.cves[id] = { cvss: [9.8, CRITICAL], epss: [0.2, 0.9] }));

  const {
    hover,
    large: largeStall,
    long: longStall,
  } = await runInExtensionHost(`${__dirname}/hover.host.ts`, {
    folder,
    input: { id: IDS.exploited, manyIds, mirror: feeds.url },
    settings: {
      'cveLens.feedMirror': feeds.url,
      // This built-in extension reads the whole document at each key, on the same thread.
      'merge-conflict.codeLens.enabled': false,
      'merge-conflict.decorators.enabled': false,
    },
  });
  const asked = feeds
    .asked()
    .slice(feeds.asked().indexOf('/start-counting'), feeds.asked().indexOf('/stop-counting'));
  const countOf = (part) => asked.filter((url) => url.includes(part)).length;
  report(
    { measure: 'Cached hover, p95', value: hover.ours, unit: 'ms' },
    {
      measure: 'Cached hover, p95, against a constant',
      value: hover.ours / hover.bare,
      unit: 'x',
      target: 1.5,
    },
    { measure: 'Typing in a 20 MB lockfile, longest stall', value: largeStall, unit: 'ms', target: 50 },
    { measure: 'Typing in 290,000 lines, longest stall', value: longStall, unit: 'ms', target: 50 },
    { measure: '444 ids, CVE List requests', value: countOf('cveawg'), target: 444 },
    { measure: '444 ids, EPSS requests', value: countOf('first.org'), target: 44 },
    { measure: '444 ids, most requests at once', value: mostAtOnce, target: 6 },
    { measure: 'Code loaded at activation', value: activationBytes() / 1000, unit: 'KB', target: 200 },
  );
});
