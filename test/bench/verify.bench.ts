import fs from 'node:fs';
import path from 'node:path';
import { bench, percentile, report, timings } from '../support/bench';
import { runCli } from '../support/cli';
import { startFeedServer } from '../support/feedServer';
import { lockedProject, prettyJson } from '../support/fixTrials';
import { packageManager } from '../support/packageManagers';
import { writeAll } from '../support/registries/registry';
import { sharedPath, startRealMirror } from '../support/shared';
import { readFolder, tempFolder } from '../support/temp';

const RUNS = 3;

/** Express 4.17.1 from the npm registry, with the real advisories. */
async function timeExpress() {
  const npm = await packageManager('npm');
  const manifest = (express) => prettyJson({ name: 'shop', dependencies: { express } });
  const cwd = tempFolder({ 'package.json': manifest('4.17.1') });
  await npm(cwd, ['npm', 'install']);
  fs.writeFileSync(path.join(cwd, 'package.json'), manifest('^4.17.1'));
  await npm(cwd, ['npm', 'install']);
  const files = readFolder(cwd);
  const options = { cwd, home: tempFolder(), mirror: (await startRealMirror()).url };
  await runCli(
    ['sync', '--advisories', '--from', sharedPath('data', 'advisories'), '--ecosystem', 'npm'],
    options,
  );
  const verify = async () => {
    const { json, stderr } = await runCli(['fix', '--verify', '--level', 'unlikely', '--json'], options);
    if (json().length === 0 || !json().every(({ verified }) => verified)) {
      throw new Error(`The express project was not verified: ${stderr}`);
    }
  };
  await verify();
  const ratios = [];
  while (ratios.length < RUNS) {
    const [update] = await timings(1, () => npm(cwd, ['npm', 'update', 'express']));
    writeAll(cwd, files);
    ratios.push((await timings(1, verify))[0] / update);
  }
  return percentile(ratios, 50);
}

/** Each set has four findings, which need an update, an upgrade, an upgrade of a parent, and an override. */
async function countRuns(sets: number, mirror: string) {
  const [dependencies, locked, later, advisories] = [{}, {}, {}, []];
  for (let set = 0; set < sets; set++) {
    const [free, own, held, forced, parent, dead] = ['free', 'own', 'held', 'forced', 'parent', 'dead'].map(
      (name) => name + set,
    );
    Object.assign(dependencies, { [free]: '^1.0.0', [own]: '1.0.0', [parent]: '1.0.0', [dead]: '1.0.0' });
    for (const name of [free, own, held, forced]) {
      locked[`${name}@1.0.0`] = later[`${name}@1.0.1`] = {};
      advisories.push([name, 'introduced 0, fixed 1.0.1']);
    }
    locked[`${parent}@1.0.0`] = { dependencies: { [held]: '1.0.0' } };
    later[`${parent}@1.1.0`] = { dependencies: { [held]: '1.0.1' } };
    locked[`${dead}@1.0.0`] = { dependencies: { [forced]: '1.0.0' } };
  }
  const project = await lockedProject({ manifest: { dependencies }, locked, later, advisories, mirror });
  const { json, stderr } = await project.fix('--verify');
  if (json().filter(({ verified }) => verified).length !== advisories.length) {
    throw new Error(`Not every finding was cleared: ${stderr}`);
  }
  return project.runs().length;
}

bench(async () => {
  const { url } = await startFeedServer();
  const [few, many] = [await countRuns(1, url), await countRuns(10, url)];
  report(
    { measure: 'Runs of npm in `fix --verify` for 4 findings', value: few },
    { measure: 'Runs of npm for 40 findings, against those for 4', value: many / few, unit: 'x', target: 4 },
    {
      measure: '`fix --verify` on express 4.17.1, against one `npm update`',
      value: await timeExpress(),
      unit: 'x',
      target: 4,
    },
  );
});
