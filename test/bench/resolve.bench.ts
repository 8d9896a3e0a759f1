import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { advisoryFolder, osvRecord } from '../support/advisories';
import { bench, medians, report } from '../support/bench';
import { runCli } from '../support/cli';
import { dependencies, dependency, pom } from '../support/maven';
import { mavenRegistry } from '../support/registries/maven';
import { npmRegistry } from '../support/registries/npm';
import { tempFolder } from '../support/temp';

const PACKAGES = 200;

/** A tree in which each package needs two others. */
function releases(name: (at: number) => string) {
  const needs = (at: number) =>
    [at * 2 + 1, at * 2 + 2].filter((child) => child < PACKAGES).map((child) => [name(child), '1.0.0']);
  return Object.fromEntries(
    Array.from({ length: PACKAGES }, (_, at) => [
      `${name(at)}@1.0.0`,
      { dependencies: Object.fromEntries(needs(at)) },
    ]),
  );
}

async function measure(tool: string, ecosystem: string, registry, files, command: string[]) {
  const [cwd, home] = [tempFolder(files), tempFolder()];
  const from = advisoryFolder({
    [ecosystem]: [osvRecord('GHSA-2222-3333-4444', ecosystem, 'other:other', 'introduced 0')],
  });
  await runCli(['sync', '--advisories', '--from', from, '--ecosystem', ecosystem], { home });
  const check = (folder: string, ...flags: string[]) =>
    runCli(['check', '--offline', ...flags], { cwd: folder, home, env: registry.env });
  const pass = async (folder: string, ...flags: string[]) =>
    assert.equal((await check(folder, ...flags)).status, 0);
  // With the artifacts in Maven's local repository, the project would be complete without Maven.
  const forget = () =>
    [path.join(home, 'resolved'), path.join(registry.home, '.m2/repository/com/example')].forEach((folder) =>
      fs.rmSync(folder, { recursive: true, force: true }),
    );
  const [alone, plain, resolving] = await medians(
    3,
    () => (forget(), registry.run(tempFolder(files), ...command)),
    async () => (forget(), assert.equal((await check(cwd)).status, 2)),
    () => pass(cwd, '--resolve'),
  );
  report(
    { measure: `${tool} alone, on ${PACKAGES} packages`, value: alone, unit: 'ms' },
    {
      measure: `What \`--resolve\` adds to \`check\`, against ${tool} alone`,
      value: (resolving - plain) / alone,
      unit: 'x',
      target: 1.2,
    },
    { measure: `All of \`check --resolve\`, against ${tool} alone`, value: resolving / alone, unit: 'x' },
  );
  return { cwd, pass };
}

bench(async () => {
  const registry = await npmRegistry(releases((at) => `package-${at}`));
  const files = { 'package.json': '{"dependencies": {"package-0": "^1.0.0"}}' };
  const install = ['npm', 'install', '--package-lock-only', '--ignore-scripts'];
  const { cwd, pass } = await measure('npm', 'npm', registry, files, install);
  const locked = tempFolder(files);
  await registry.run(locked, ...install);
  const [stored, onLockfile] = await medians(
    9,
    () => pass(cwd),
    () => pass(locked),
  );
  report({
    measure: 'A second `check` after `--resolve`, against one on a lockfile',
    value: stored / onLockfile,
    unit: 'x',
    target: 1.2,
  });

  const artifact = (at: number) => `com.example:library-${at}`;
  const tree = ['mvn', '--batch-mode', 'org.apache.maven.plugins:maven-dependency-plugin:3.5.0:tree'];
  const build = { 'pom.xml': pom('org.example:app:1', dependencies(dependency(`${artifact(0)}:[1.0.0,2)`))) };
  await measure('Maven', 'Maven', await mavenRegistry(releases(artifact)), build, tree);
});
