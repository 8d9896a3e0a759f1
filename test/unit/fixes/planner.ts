import path from 'node:path';
import { commandArguments, mergeCommands } from '../../../src/model/fixPlan';
import { describeStep } from '../../../src/model/fixWording';
import { plannedChanges } from '../../../src/remediation/changes';
import { planFixes } from '../../../src/remediation/plan';
import { testEngine } from '../../support/engine';
import { IDS, startFeedServer } from '../../support/feedServer';
import { openPipeline } from '../../support/pipeline';
import { trivyReport } from '../../support/scans';
import { tempFolder } from '../../support/temp';

/** Call it in a `describe`. `started` has the feed server while its tests run. */
export function usePlanner() {
  const started = {};

  before(async () => {
    started.feeds = await startFeedServer();
    started.engine = testEngine({ feedMirror: started.feeds.url });
  });

  after(() => Promise.all([started.engine.close(), started.feeds.close()]));

  /** A command that runs in a subfolder reads "app: npm install". */
  async function planIn(files, options = {}) {
    const folder = tempFolder(files);
    const relative = (file) => path.relative(folder, file).replaceAll(path.sep, '/');
    const pipeline = openPipeline(started.engine, [folder], { dependencies: 'list', ...options });
    const plan = await planFixes(await pipeline.settled(), { level: 'likely' });
    const edited = plannedChanges(plan, plan.steps).map(({ file, after }) => [relative(file), after]);
    const commands = mergeCommands(plan.steps).map((each) =>
      [relative(each.folder), commandArguments(each).join(' ')].filter(Boolean).join(': '),
    );
    return { ...plan, edited: Object.fromEntries(edited), commands, lines: plan.steps.map(describeStep) };
  }

  /**
   * Plans for reports on `scanned`, which is one file or several. Each finding is `[name, version, fixes, id]`,
   * and Likely by default.
   */
  function planFor(files, scanned, ...findings) {
    const rows = findings.map(([name, version, fixes, id = IDS.likely]) => [id, name, version, fixes]);
    const Results = [scanned].flat().flatMap((file) => JSON.parse(trivyReport(file, '', rows)).Results);
    return planIn({ ...files, 'trivy.json': JSON.stringify({ SchemaVersion: 2, Results }) });
  }

  return { started, planIn, planFor };
}
