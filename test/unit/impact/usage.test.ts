import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { npmProject, openUsage } from '../../support/codeUsage';
import { testEngine } from '../../support/engine';
import { gitRepository } from '../../support/git';
import { tempFolder } from '../../support/temp';

describe('usage in source code', function () {
  this.timeout(30_000);
  let engine;
  before(() => (engine = testEngine()));
  after(() => engine.close());

  const ask = async (files, name, code?, options?) =>
    (await openUsage(engine, tempFolder(files), options))(name, code);
  const answer = ({ kind, doubt }) => kind ?? doubt.code;

  /** Each row is the expected answer, a file's text, and perhaps its name. */
  function table(project, name, file, rows: string[][], code?) {
    for (const [expected, text, other = file] of rows) {
      it(`${expected}: ${other} ${JSON.stringify(text).slice(0, 90)}`, async () =>
        assert.equal(answer(await ask({ [file]: '', ...project, [other]: text }, name, code)), expected));
    }
  }

  describe('JavaScript', () => {
    const project = npmProject(['lodash', 'express'], { express: ['1.0.0', 'qs'], qs: ['1.0.0'] });
    table(project, 'lodash', 'src/a.ts', [
      ['imported', 'import "lodash"'],
      ['imported', 'import _ = require("lodash")'],
      ['imported', 'export * as _ from "lodash/fp"'],
      ['imported', 'import {\n  a,\n} from "lodash" with { type: "x" };\nconst b = <T>a;'],
      ['imported', 'await import(/* webpackChunkName: "a" */ `lodash`)'],
      ['imported', 'require(`lodash/${name}`); require("lodash/" + name)'],
      ['imported', 'require.resolve("lodash")'],
      ['imported', 'const a = <b>it\'s</b>; require("lodash")', 'a.jsx'],
      ['imported', '---\nimport _ from "lodash"\n---\n<p>a</p>', 'a.astro'],
      [
        'imported',
        '<script setup generic="T extends A<B>" lang="ts">import _ from "lodash"</script>',
        'a.vue',
      ],
      ['imported', '#!/usr/bin/env node\nrequire("lodash")', 'bin/run'],
      ['not-imported', `/*\nimport "lodash"\n${'*\n'.repeat(99)}*/`],
      ['not-imported', 'import "./lodash"; import "lodash-es"; import "@a/lodash"'],
      ['not-imported', 'import(`./pages/${name}.js`); require(path.join(__dirname, name)) // require(name)'],
      ['not-imported', 'require("lodash")', 'node_modules/a/index.js'],
      ['not-imported', 'We use lodash.', 'README.md'],
      ['named', `const a = \`\nimport "lodash"\n${'.\n'.repeat(99)}\`;`],
      ['named', 'load("lodash")'],
      ['named', 'require("child_process").exec("npx --yes lodash a")'],
      ['imported', '<script src="./b.js" />\n<script setup>import "lodash"</script>', 'a.vue'],
      ['named', '<script src="/lib/lodash.min.js"></script>', 'index.html'],
      ['named', "_ = require 'lodash'", 'a.coffee'],
      ['named', 'export default { plugins: { lodash: {} } }', 'a.config.js'],
      ['named', 'jobs: {a: {steps: [{run: npx lodash}]}}', '.github/workflows/a.yml'],
      ['not-imported', 'require("lodash")', 'vendor/a.js'],
      ['not-imported', 'if (typeof require) define(function (require) {}) // as we require, too'],
      ['named', 'require("lodash" + suffix)'],
      ['named', 'require("lodash")', 'src/vendor/prices.js'],
      ['computed-import', 'import(name)'],
      ['computed-import', 'names.map(require)'],
      ['computed-import', 'const load = require\nload(name)'],
      ['computed-import', `require\n(name)${';\n'.repeat(99)}`],
      ['computed-import', '__non_webpack_require__(name)'],
      ['computed-import', 'import.meta.resolve(name)'],
      ['computed-import', '{#await import(name) then page}{/await}', 'a.svelte'],
      ['computed-import', 'require("plugin-" + name)'],
      ['computed-import', 'const load = createRequire(import.meta.url); load(name)'],
    ]);
    table(project, 'qs', 'a.js', [
      ['indirect', 'require("express")'],
      ['imported', 'require("qs")'],
      ['not-imported', 'require("lodash")'],
      ['named', 'web: express', 'Procfile'],
    ]);

    const manifest = (scripts) => JSON.stringify({ dependencies: { 'site-host': '1' }, scripts });
    const withoutCommands = {
      'package.json': manifest({}),
      'yarn.lock':
        '# yarn lockfile v1\n\nsite-host@1:\n  version "1.0.0"\n  dependencies:\n    qs "1"\n\nqs@1:\n  version "1.0.0"\n',
    };
    table(withoutCommands, 'qs', 'a.js', [
      ['loaded-by-tool', 'web: serve -p $PORT', 'Procfile'],
      ['not-imported', 'web: node a.js', 'Procfile'],
      ...['yarn serve', 'pnpm exec serve', './node_modules/.bin/serve', 'node a.js -- serve'].map((start) => [
        'loaded-by-tool',
        manifest({ start }),
        'package.json',
      ]),
      ['not-imported', manifest({ start: 'yarn build && node a.js', build: 'echo' }), 'package.json'],
    ]);

    it('leaves an import to a project below only if that has its own lockfile', async () => {
      const inner = npmProject(['lodash']);
      const files = {
        ...project,
        'a.js': '',
        'z/a.js': 'require("lodash")',
        'z/package.json': inner['package.json'],
      };
      assert.equal(answer(await ask(files, 'lodash')), 'named');
      assert.equal(
        answer(await ask({ ...files, 'z/package-lock.json': inner['package-lock.json'] }, 'lodash')),
        'not-imported',
      );
    });

    it('marks tests and types, and lists them last', async () => {
      const files = {
        'a.test.ts': 'import _ from "lodash"',
        'b.ts':
          'import type { A } from "lodash"\nimport { type B } from "lodash"\nlet c: import("lodash").C\nd as import("lodash").D',
        'c.ts': Buffer.from('\ufeff// é\r\nimport { type A, b } from "lodash"', 'utf16le'),
      };
      const { sites } = await ask({ ...project, ...files }, 'lodash');
      assert.deepEqual(
        sites.map(({ file, line, isTest, isTypeOnly }) =>
          [path.basename(file), line, isTest, isTypeOnly].join(),
        ),
        [
          'c.ts,2,false,false',
          'b.ts,1,false,true',
          'b.ts,2,false,true',
          'b.ts,3,false,true',
          'b.ts,4,false,true',
          'a.test.ts,1,true,false',
        ],
      );
    });

    it('knows a plugin by its short name', async () => {
      const files = { ...npmProject(['eslint-plugin-promise']), 'a.js': '', '.lintrc': 'plugins: [promise]' };
      assert.equal(answer(await ask(files, 'eslint-plugin-promise')), 'named');
    });

    it('does not parse a file over 2 MB, which counts only if it has the name', async () => {
      const padding = 'a();\n'.repeat(900_000);
      assert.equal(answer(await ask({ ...project, 'a.js': padding }, 'lodash')), 'not-imported');
      assert.equal(
        answer(await ask({ ...project, 'a.js': `${padding}require("lodash")` }, 'lodash')),
        'named',
      );
    });

    it('leaves out what is excluded or ignored by git', async () => {
      const source = 'require("lodash")';
      const folder = tempFolder({
        ...project,
        'a.js': '',
        'old/a.js': source,
        'out/a.js': source,
        '.gitignore': 'out',
      });
      const usage = await openUsage(engine, folder, { locations: [{ path: folder, exclude: ['old'] }] });
      assert.equal(answer(await usage('lodash')), 'not-imported');
    });

    it('reads a file that git tracks in an ignored folder', async () => {
      const { folder, commit, write } = gitRepository();
      commit('2020-01-01', { ...project, 'lib/a/b.js': 'require("lodash")' });
      write({ '.gitignore': 'lib', 'lib/c.js': 'require("lodash")' });
      const { sites } = await (await openUsage(engine, folder))('lodash');
      assert.deepEqual(
        sites.map(({ file }) => path.basename(file)),
        ['b.js'],
      );
    });

    it("judges each member's copy by that member's files", async () => {
      const member = (version) => ({ dependencies: { lodash: version } });
      const packages = {
        '': { workspaces: ['a', 'b'] },
        a: member('3.0.0'),
        b: member('4.0.0'),
        'a/node_modules/lodash': { version: '3.0.0' },
        'node_modules/lodash': { version: '4.0.0' },
      };
      const usage = await openUsage(
        engine,
        tempFolder({
          ...Object.fromEntries(
            ['', 'a', 'b'].map((key) => [path.join(key, 'package.json'), JSON.stringify(packages[key])]),
          ),
          'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
          'a/a.js': 'require("lodash"); require(name)',
          'b/b.js': '',
        }),
      );
      assert.deepEqual([await usage('lodash@3.0.0'), await usage('lodash@4.0.0')].map(answer), [
        'imported',
        'not-imported',
      ]);
    });

    it('reads only the file that has changed', async () => {
      const read = [];
      const run = (job, request) => (
        request && read.push([...request.sources, ...request.others]),
        engine.workers.run(job, request)
      );
      const folder = tempFolder({ ...project, 'a.js': '', 'b.js': '' });
      const usage = await openUsage(engine, folder, {}, { script: engine.workers.script, run });
      assert.equal(answer(await usage('lodash')), 'not-imported');
      fs.writeFileSync(path.join(folder, 'c.js'), 'require("lodash")');
      assert.equal(answer(await usage('lodash', [], ['c.js'])), 'imported');
      fs.rmSync(path.join(folder, 'c.js'));
      assert.equal(answer(await usage('lodash', [], ['c.js'])), 'not-imported');
      assert.deepEqual(read.slice(1), [[path.join(folder, 'c.js')]]);
    });
  });

  describe('Python', () => {
    const pins = [
      'pyyaml',
      'google-cloud-storage',
      'sqlalchemy',
      'psycopg2',
      'apache-airflow',
      'apache-airflow-providers-http',
    ];
    const project = {
      'requirements.txt': `# autogenerated by pip-compile\n${pins.map((name) => `${name}==1.0\n    # via -r requirements.in\n`).join('')}`,
      'shop/__init__.py': '',
    };
    table(project, 'pyyaml', 'shop/a.py', [
      ['imported', 'import os, \\\n  yaml.nodes as n'],
      ['imported', 'def f():\n  if a: from yaml import (\n    load,\n  )'],
      ['imported', 'from yaml import *'],
      ['imported', '__import__("yaml")'],
      [
        'imported',
        JSON.stringify({ cells: [{ cell_type: 'code', source: ['!ls\n', 'import yaml'] }] }, null, 1),
        'a.ipynb',
      ],
      [
        'not-imported',
        '"""\nimport yaml\nimport this thing\n"""\nimport json, shop\nfrom . import yaml\nfrom .yaml import a',
      ],
      ['not-imported', 'from google.cloud import storage\nimport_module(".a", __name__)'],
      ['named', 'APPS = ["yaml.apps.Config"]'],
      ['computed-import', 'importlib.import_module(name)'],
      ['unknown-import', 'from ledger import a'],
      ['unknown-import', 'INSTALLED_APPS = ["shop", "ledger.apps"]', 'shop/settings.py'],
      ['unknown-import', 'if a:\n  APPS = BASE + [\n    # (new)\n    "ledger",\n  ]', 'shop/settings.py'],
      ['named', 'os.system("python -m yaml")'],
      ['computed-import', 'runpy.run_module(name)'],
      ['loaded-by-tool', 'web: serve-shop --port 80', 'Procfile'],
      ['not-imported', 'web: python -m shop', 'Procfile'],
      ['unread', '{', 'a.ipynb'],
    ]);
    table(project, 'apache-airflow-providers-http', 'a.py', [
      ['loaded-by-package', 'from airflow.providers.http import hooks'],
    ]);
    table(project, 'psycopg2', 'a.py', [['loaded-by-package', 'import sqlalchemy']]);

    table(
      { 'requirements/base.txt': project['requirements.txt'], 'requirements/update.py': '' },
      'pyyaml',
      'shop/a.py',
      [['imported', 'import yaml']],
    );

    it('marks an import for type checking', async () => {
      const { sites } = await ask(
        { ...project, 'a.py': 'if TYPE_CHECKING:\n  import yaml\nelse:\n  import yaml' },
        'pyyaml',
      );
      assert.deepEqual(
        sites.map(({ line, isTypeOnly }) => [line, isTypeOnly]),
        [
          [4, false],
          [2, true],
        ],
      );
    });
  });

  describe('Go', () => {
    const project = { 'go.mod': 'module example.com/shop\ngo 1.21\nrequire example.com/net v1.0.0\n' };
    const vendored = {
      ...project,
      'vendor/modules.txt': '# example.com/net v1.0.0\n## explicit\nexample.com/net/idna\n',
    };
    const code = [{ path: 'example.com/net/html', symbols: ['Parse', 'Tokenizer.Next'] }];
    const source = (body, name = 'html') => `package a\nimport "example.com/net/${name}"\n${body}`;
    table(
      project,
      'example.com/net',
      'a.go',
      [
        ['called', source('var parse = html.Parse')],
        ['called', source('func f() { z := html.NewTokenizer(r); z.Next() }')],
        ['called', source('func f(z *html.Tokenizer) { z.Next() }')],
        ['imported', source('func f(rows *sql.Rows, z *html.Tokenizer) { rows.Next() } // html.Parse')],
        ['imported', source('func f() { html := load(); html.Parse() }')],
        ['called', source('type a struct { z *html.Tokenizer }\nfunc f() { b.z.Next() }')],
        ['called', source('var next = (*html.Tokenizer).Next')],
        [
          'called',
          '\ufeff/* a */ package a; import (/* (b) */ "fmt"; h `example.com/net/html`)\r\nvar a = h.Parse',
        ],
        ['imported', source('var next = html.Next')],
        ['imported', source('func f(z *html.TokenizerPool) { z.Next() }')],
        ['imported', source('func f(z *html.Tokenizer) { b.rows.Next() }')],
        ['imported', source('func f() { p := html.NewPrinter(); p.Next() }')],
        ['imported', source('func f() { _, b := html.Split(); b.Next() }')],
        ['loaded-by-package', source('', 'idna')],
        ['loaded-by-package', 'package a; import ("fmt"; "example.com/web")'],
        ['loaded-by-package', `${source('', 'idna')}const a = "//go:build ignore"`],
        ['loaded-by-package', 'package a\nimport "example.com/shop/_generated"'],
        ['loaded-by-tool', `//go:build ignore\n\n${source('', 'idna')}`],
        ['not-imported', 'package a\nconst a = `\nimport "example.com/net/html"\n`'],
        ['not-imported', 'package a\nimport "fmt"\n// import "example.com/net/html"'],
      ],
      code,
    );
    table(
      vendored,
      'example.com/net',
      'a.go',
      [
        ['not-built', source('', 'idna')],
        ['loaded-by-package', source('', 'http2')],
        ['called', `//go:build windows\n${source('var a = html.Parse')}`],
      ],
      code,
    );
    table(
      vendored,
      'example.com/net',
      'a.go',
      [
        ['advisory-outdated', source('', 'idna')],
        ['advisory-outdated', 'package a'],
      ],
      'unknown',
    );

    it('marks as tests only the files that Go does', async () => {
      const names = ['a_test.go', 'api_spec.go', 'spec/a.go', 'test.go'];
      const files = Object.fromEntries(names.map((name) => [name, source('')]));
      const { sites } = await ask({ ...project, ...files }, 'example.com/net');
      assert.deepEqual(
        sites.filter(({ isTest }) => isTest).map(({ file }) => path.basename(file)),
        ['a_test.go'],
      );
    });
  });

  describe('Rust', () => {
    const project = {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\n[dependencies]\ntime = "1"\n',
      'Cargo.lock': `version = 3\n[[package]]\nname = "shop"\nversion = "1.0.0"\ndependencies = ["time"]\n[[package]]\nname = "time"\nversion = "1.0.0"\nsource = "registry+https://example.com/index"\nchecksum = "${'a'.repeat(64)}"\n`,
    };
    table(
      project,
      'time',
      'src/lib.rs',
      [
        ['called', 'use time::{self as t}; fn f() { t::now(); }'],
        ['called', 'use time::*; fn f() { now(); }'],
        ['called', 'use time::Tm; fn f(t: Tm) { t.to_local(); }'],
        ['called', 'fn f() { println!("{}", ::time::now()); }'],
        ['called', 'fn f() { let t = time::empty(); t.to_local(); }'],
        ['called', 'mod time { pub fn f() { time::now(); } }'],
        ['called', 'fn f() { for a in 0..time::now() {} }'],
        ['imported', 'fn f() ->::time::Tm {}'],
        ['called', 'mod time; fn f() { ::time::now(); }'],
        ['called', "fn f() { use std::time; g('}'); } fn h() { time::now(); }"],
        ['called', 'use time as t; mod a { use super::*; fn f() { t::now(); } }'],
        ['imported', 'use time::Tm; fn f(t: Tm, path: &Path) { path.to_local(); }'],
        ['imported', 'use time::Tm; fn f() { let a = Vec::new(); a.to_local(); }'],
        ['imported', 'extern crate time; fn now() {} // time::now()'],
        ['not-imported', 'use std::time; fn f() { time::Instant::now(); } /* use time::now; */'],
        ['not-imported', 'mod time {} #[derive(Debug)] struct A; fn f() { time::now(); }'],
        ['macro', '#[derive(Record)] struct A;'],
        ['unknown-import', 'fn f() { clock::now(); }'],
      ],
      [{ path: null, symbols: ['time::now', 'time::Tm::to_local'] }],
    );

    it('does not speak for a dependency in another folder', async () => {
      const files = {
        'Cargo.toml': `${project['Cargo.toml']}clock = { path = "../clock" }\n`,
        'Cargo.lock': `${project['Cargo.lock'].replace('["time"]', '["clock", "time"]')}[[package]]\nname = "clock"\nversion = "1.0.0"\ndependencies = ["time"]\n`,
        'src/lib.rs': 'use clock::now;',
      };
      assert.equal(answer(await ask(files, 'time')), 'unread');
    });
  });

  describe('Java and Kotlin', () => {
    const project = { 'gradle.lockfile': 'org.yaml:snakeyaml:1.30=runtimeClasspath\nempty=\n' };
    table(project, 'org.yaml:snakeyaml', 'A.java', [
      ['imported', 'import static org.yaml.snakeyaml.Yaml.*;'],
      ['imported', 'class A { Object a = new org.yaml.snakeyaml.Yaml(); }'],
      ['imported', 'import org.yaml.snakeyaml.Yaml as Y', 'A.kt'],
      ['loaded-by-tool', '/* /* */\nimport org.yaml.snakeyaml.Yaml\n*/', 'A.kt'],
      [
        'loaded-by-tool',
        '// import org.yaml.snakeyaml.Yaml;\nclass A { String a = "org.yaml.snakeyaml.Yaml"; }',
      ],
    ]);

    for (const [name, imported] of [
      ['org.springframework.security:spring-security-web', 'org.springframework.security.web.Filter'],
      ['com.fasterxml.jackson.core:jackson-core', 'com.fasterxml.jackson.core.JsonParser'],
      ['com.fasterxml.jackson.core:jackson-databind', 'com.fasterxml.jackson.databind.ObjectMapper'],
    ]) {
      table({ 'gradle.lockfile': `${name}:0.1=runtimeClasspath\nempty=\n` }, name, 'A.java', [
        ['imported', `import ${imported};`],
      ]);
    }

    it("takes a jar's packages from the local repository", async () => {
      const jar = zipSync({ 'com/example/other/A.class': strToU8('') });
      const before = process.env.GRADLE_USER_HOME;
      process.env.GRADLE_USER_HOME = tempFolder({
        'caches/modules-2/files-2.1/org.example/kit/1/ab/kit-1.jar': jar,
      });
      try {
        const files = {
          'gradle.lockfile': 'org.example:kit:1=runtimeClasspath\nempty=\n',
          'A.java': 'import com.example.other.A;',
        };
        assert.equal(answer(await ask(files, 'org.example:kit')), 'imported');
      } finally {
        delete process.env.GRADLE_USER_HOME;
        Object.assign(process.env, before && { GRADLE_USER_HOME: before });
      }
    });
  });
});
