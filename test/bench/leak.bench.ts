import { bench, report } from '../support/bench';
import { runInExtensionHost } from '../support/extensionHost';
import { IDS, startFeedServer } from '../support/feedServer';
import { packageLock, trivyReport } from '../support/reports';
import { tempFolder } from '../support/temp';

const CYCLES = 1000;
/** Loads every lazy part and fills the caches. */
const WARM_UP = 50;
/** Cycles at the end that leak on purpose, to show that the count sees it. */
const PLANTED = 10;

const ids = [IDS.exploited, IDS.likely, IDS.unlikely, IDS.unscored, IDS.aliasOfExploited];
const flaws = [{ id: IDS.exploited, name: 'widget' }];

/** Each is opened, hovered at `text`, and followed by a panel on `id`. */
const files = [
  ...ids.map((id, n) => ({ name: `notes-${n}.txt`, content: `See ${id}.\n`, text: id, id })),
  { name: '.trivyignore', content: `${IDS.likely}\n`, text: IDS.likely, id: IDS.likely },
  {
    name: 'package-lock.json',
    content: packageLock({ widget: '1.0.0' }),
    text: 'widget": {',
    id: IDS.exploited,
  },
];

const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

/**
 * Gives the growth, and prints where in dist/ any large part of it comes from. Some is no leak: a pool of
 * workers that has gone idle holds about 125 functions more than a busy one, however long it has run.
 */
function growth(before, after) {
  Object.entries(after)
    .map(([place, count]) => [place, count - (before[place] ?? 0)])
    .filter(([, more]) => more >= CYCLES / 20)
    .forEach(([place, more]) => console.error(`${more} more from dist/${place}`));
  return total(after) - total(before);
}

bench(async () => {
  const feeds = await startFeedServer();
  const { before, after, leaking, seconds } = await runInExtensionHost(`${__dirname}/leak.host.ts`, {
    folder: tempFolder({
      ...Object.fromEntries(files.map(({ name, content }) => [name, content])),
      'trivy.json': trivyReport('package-lock.json', flaws),
    }),
    input: { files, warmUp: WARM_UP, cycles: CYCLES, planted: PLANTED },
    settings: {
      'cveLens.feedMirror': feeds.url,
      // Drawing takes most of the time.
      'breadcrumbs.enabled': false,
      'editor.stickyScroll.enabled': false,
      'workbench.editor.showTabs': 'none',
      'editor.links': false,
      'editor.colorDecorators': false,
      'editor.folding': false,
      'editor.occurrencesHighlight': 'off',
      'editor.lightbulb.enabled': 'off',
    },
  });
  const cycles = `${CYCLES.toLocaleString('en')} cycles`;
  report(
    { measure: `${cycles} of file, hover and panel`, value: seconds, unit: 's' },
    { measure: `${cycles}, heap before`, value: before.heap / 1e6, unit: 'MB' },
    { measure: `${cycles}, heap growth`, value: (after.heap - before.heap) / 1e6, unit: 'MB', target: 3 },
    { measure: `${cycles}, live listeners and other functions before`, value: total(before.functions) },
    {
      measure: `${cycles}, more live functions`,
      value: growth(before.functions, after.functions),
      target: CYCLES / 5,
    },
    {
      measure: `${cycles}, more live instances`,
      value: growth(before.instances, after.instances),
      target: CYCLES / 10,
    },
    {
      measure: `${PLANTED} panels leaked on purpose, more live functions`,
      value: total(leaking.functions) - total(after.functions),
      target: { atLeast: 3 * PLANTED },
    },
  );
});
