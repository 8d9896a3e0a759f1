import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { createUsageFinder } from '../../src/impact/usage/findUsage';
import { findModule } from '../../src/syntax/source/go';
import { testEngine } from '../support/engine';
import { openPipeline } from '../support/pipeline';
import { program } from '../support/programs';
import { tempFolder } from '../support/temp';

describe("usage in the source of Go's commands, against go list", () => {
  it('finds each import, and calls nothing that is compiled not-built', async () => {
    const home = tempFolder();
    const env = { HOME: home, GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' };
    const go = (cwd: string, ...args: string[]) =>
      execFileSync(program('go'), args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 26 }).trim();
    const folder = path.join(go(home, 'env', 'GOROOT'), 'src', 'cmd');
    const format = '{{.Dir}} {{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}';
    const listed = go(folder, 'list', '-e', '-deps', '-f', format, 'cmd')
      .split('\n')
      .map((line) => line.split(/ +/).map((word) => word.replace(/^cmd\/vendor\//, '')))
      .filter(([place]) => place.startsWith(folder));
    const isOwn = (place: string) => !place.startsWith(path.join(folder, 'vendor'));

    const engine = testEngine();
    const file = path.join(folder, 'go.mod');
    const snapshot = await openPipeline(engine, [file], { dependencies: 'list' }).settled();
    const modules = new Set(snapshot.inventory.packages.map(({ name }) => name));
    const compiled = [...new Set(listed.flatMap((row) => row.slice(1)))].filter((each) =>
      findModule(modules, each),
    );
    const answers = await createUsageFinder(engine.workers)(
      snapshot,
      [...compiled, 'golang.org/x/text/encoding'].map((each) => ({
        ...{ file, name: findModule(modules, each), version: null },
        affectedCode: [{ path: each, symbols: [] }],
      })),
    );
    await engine.close();

    assert.ok(compiled.length > 100);
    assert.equal(answers.at(-1).kind, 'not-built');
    for (const [at, name] of compiled.entries()) {
      const importers = listed.filter(([place, ...imports]) => isOwn(place) && imports.includes(name));
      // `go list` sees one set of build tags, so there can be more sites.
      const found = new Set(answers[at].sites.map((site) => path.dirname(site.file)));
      assert.deepEqual(
        importers.map(([place]) => place).filter((place) => !found.has(place)),
        [],
        name,
      );
      assert.equal(answers[at].kind, found.size > 0 ? 'imported' : 'indirect', name);
    }
  });
});
