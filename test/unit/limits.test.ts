import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { MIB } from '../../src/base/sizes';
import { spawnCli } from '../support/cli';
import { IDS, startFeedServer } from '../support/feedServer';
import { listen } from '../support/loopback';
import { tempFolder } from '../support/temp';

const HEAP_MB = 256;
const KILL_AFTER_MS = 60_000;
const DEPTH = 100_000;

const nested = (open, close, core = '') => open.repeat(DEPTH) + core + close.repeat(DEPTH);
const levels = (line) => Array.from({ length: 12 }, (_, n) => line(n + 1, n)).join('\n');

const ALIAS_BOMB = `a0: &a0 [x]\n${levels((n, last) => `a${n}: &a${n} [${Array(9).fill(`*a${last}`)}]`)}\n`;
const ENTITY_BOMB = `<!DOCTYPE x [<!ENTITY e0 "x">${levels((n, last) => `<!ENTITY e${n} "${`&e${last};`.repeat(9)}">`)}]>`;
const suppressions = (content) =>
  `<suppressions xmlns="https://jeremylong.github.io/DependencyCheck/dependency-suppression.1.3.xsd">${content}</suppressions>`;

/** A folder with these files. A number stands for a sparse file of that size. */
function folderWith(files) {
  const folder = tempFolder(
    Object.fromEntries(Object.entries(files).map(([name, content]) => [name, content.length ? content : ''])),
  );
  Object.entries(files)
    .filter(([, size]) => typeof size === 'number')
    .forEach(([name, size]) => fs.truncateSync(path.join(folder, name), size));
  return folder;
}

/** Sends `start`, then `piece` for as long as anyone reads. */
function sendForever(response, start, piece) {
  const chunk = Buffer.from(piece.repeat(Math.ceil(65_536 / piece.length)));
  function* chunks() {
    yield start;
    for (;;) {
      yield chunk;
    }
  }
  pipeline(Readable.from(chunks()), response, () => undefined);
}

describe('input past a limit, under a cap on memory and time', function () {
  this.timeout(2 * KILL_AFTER_MS);
  let feeds;
  before(async () => (feeds = await startFeedServer()));
  afterEach(() => (feeds.intercept = undefined));
  after(() => feeds.close());

  async function run(args, options = {}) {
    const nodeFlags = [`--max-old-space-size=${HEAP_MB}`];
    const child = spawnCli(args, { mirror: feeds.url, nodeFlags, ...options });
    const timer = setTimeout(() => child.kill('SIGKILL'), KILL_AFTER_MS);
    const [stdout, stderr, [status, signal]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    clearTimeout(timer);
    assert.equal(signal, null, stderr);
    assert.doesNotMatch(stderr, /^\s+at |RangeError|call stack|out of memory/im);
    return { stdout, stderr, status };
  }

  async function assertRefused(args, options, message) {
    const { stderr, status } = await run(args, options);
    assert.match(stderr, message);
    assert.equal(status, 2, stderr);
  }

  /** One process reads all the files, and must name each with its own reason. */
  async function assertEachRefused(args, cases) {
    const cwd = folderWith(Object.fromEntries(cases.map(([name, content]) => [name, content])));
    const { stderr, status } = await run(args, { cwd });
    for (const [name, , message] of cases) {
      assert.match(stderr.split('\n').find((line) => line.includes(name)) ?? `${name}?\n${stderr}`, message);
    }
    assert.equal(status, 2);
  }

  it('is refused in manifests and lockfiles', () =>
    assertEachRefused(
      ['findings', '--osv'],
      [
        ['deep/package-lock.json', nested('{"dependencies":', '}', '{}'), /limit of 200 levels/],
        ['deep/pnpm-lock.yaml', `packages: ${nested('[', ']')}`, /limit of 200 levels/],
        ['block/pnpm-lock.yaml', `${'- '.repeat(DEPTH)}x`, /limit of 200 levels/],
        ['deep/Cargo.toml', `a = ${nested('[', ']')}`, /limit of 200 levels/],
        ['dotted/Cargo.toml', `${'a.'.repeat(DEPTH)}a = 1`, /limit of 200 levels/],
        [
          'deep/pom.xml',
          `<project>${'<a>'.repeat(50_000)}${'</a>'.repeat(50_000)}</project>`,
          /limit of 200 levels/,
        ],
        ['aliases/pnpm-lock.yaml', ALIAS_BOMB, /aliases expand to more than the limit/],
        ['entities/pom.xml', `${ENTITY_BOMB}<project>&e12;</project>`, /entit/],
        ['long/pyproject.toml', `a = "${'x'.repeat(3e6)}"`, /limit of 2 MB/],
        ['giant/yarn.lock', 100 * MIB, /limit of 64 MB/],
      ],
    ));

  /** The shapes that take the most memory for their size: a name, a start, a piece with its tokens, and an end. */
  const DENSE_FILES = [
    ['build.gradle', '', 'a;', 2, ''],
    ['build.gradle.kts', '', 'a()\n', 4, ''],
    ['pom.xml', '<project>', '<a/>', 4, '</project>'],
    ['app.csproj', '<Project>', '<a/>', 4, '</Project>'],
    ['package.json', '{"a":[', '1,', 2, '1]}'],
    ['action.yml', 'a: [', '1,', 2, '1]'],
    ['requirements.txt', '', 'a\n', 2, ''],
    ['Gemfile', '', 'gem "a"\n', 5, ''],
    ['go.mod', 'module a\nrequire (\n', 'a v1.0.0\n', 3, ')'],
    ['Cargo.toml', 'a=[', '1,', 4, '1]'],
  ];
  const denseFiles = (tokens: number) =>
    DENSE_FILES.map(([name, start, piece, size, end], at) => [
      `${at}/${name}`,
      start + piece.repeat(tokens / size) + end,
    ]);

  it('is refused in build files, and in the files that they lead to', () =>
    assertEachRefused(
      ['packages'],
      [
        ...denseFiles(600_000).map((file) => [...file, /limit of [\d,]+ words, signs and lines/]),
        ['large/build.gradle', 'a()\n'.repeat(5 * MIB), /limit of 4 MB/],
        ['large/pom.xml', `<project>${'<a/>'.repeat(15 * MIB)}</project>`, /limit of 4 MB/],
      ],
    ).then(() => {
      const cwd = folderWith({
        'build.gradle': "apply from: 'shared.txt'",
        'shared.txt': 'a()\n'.repeat(5 * MIB),
      });
      return assertRefused(['check', '--offline'], { cwd }, /shared\.txt[^]*limit\s+of\s+4\s+MB/);
    }));

  it('holds a build file that is just within the limits @slow', async () => {
    for (const file of [
      ...denseFiles(499_000),
      [
        'Cargo.toml',
        `a = "${'x'.repeat(99)}"\n[b]\n`.replace(/.*\n/, (line) =>
          Array.from({ length: 17_000 }, (_, n) => `k${n}${line}`).join(''),
        ),
      ],
    ]) {
      const { stderr } = await run(['packages'], { cwd: folderWith(Object.fromEntries([file])) });
      assert.doesNotMatch(stderr, /words, signs and lines| MB/, file[0]);
    }
  });

  it('is refused in reports', () =>
    assertEachRefused(
      ['findings', 'giant.json', 'deep.json'],
      [
        ['giant.json', 600 * MIB, /limit of 500 MB/],
        ['deep.json', `{"SchemaVersion":2,"Results":${nested('[', ']')}}`, /Trivy/],
      ],
    ));

  it('is refused in ignore files', () =>
    assertEachRefused(
      ['suppressions'],
      [
        [
          'deep/openvex.json',
          `{"@context":"https://openvex.dev/ns","statements":${nested('[', ']')}}`,
          /200 levels/,
        ],
        ['deep/.grype.yaml', `ignore: ${nested('[', ']')}`, /200 levels/],
        ['deep/osv-scanner.toml', `IgnoredVulns = ${nested('[', ']')}`, /200 levels/],
        ['deep/suppressions.xml', suppressions(nested('<a>', '</a>')), /200 levels/],
        ['aliases/.snyk', `${ALIAS_BOMB}ignore: *a12\n`, /aliases expand to more than the limit/],
        ['entities/suppressions.xml', ENTITY_BOMB + suppressions('&e12;'), /entit/],
        ['giant/.trivyignore', 100 * MIB, /limit of 16 MB/],
        ['lines/.trivyignore', '\n'.repeat(600_000), /more lines than the limit/],
        ['entries/.trivyignore', `${IDS.likely}\n`.repeat(60_000), /more entries than the limit/],
      ],
    ));

  it('does not hang on a regex that backtracks, and still reviews its entry', async () => {
    const bait = `${'a'.repeat(100)}!`;
    const cwd = folderWith({
      'suppressions.xml': suppressions(`<suppress>
        <packageUrl regex="true">^pkg:npm/(a+)+$</packageUrl>
        <vulnerabilityName regex="true">${'(a|aa)'.repeat(500)}(.*)*b</vulnerabilityName>
        <cve>${IDS.exploited}</cve>
      </suppress><suppress><vulnerabilityName>${bait}</vulnerabilityName></suppress>`),
    });
    const { stdout, status } = await run(['suppressions', '--strict'], { cwd });
    assert.match(stdout, new RegExp(IDS.exploited));
    assert.equal(status, 1);
  });

  for (const [what, content, message] of [
    // Gzip members that follow each other unpack as one file.
    ['a gzip bomb', () => Buffer.concat(Array(2000).fill(gzipSync(`${' '.repeat(MIB)}\n`))), /200 times/],
    ['a giant line', () => 100 * MIB, /line over the limit of 16 MiB/],
    ['deep nesting', () => `{"identifier":"${IDS.likely}","more":${nested('[', ']')}}\n`, /nested/],
  ]) {
    it(`is refused in a bulk file: ${what}`, () =>
      assertRefused(['sync', '--from', 'bulk'], { cwd: folderWith({ bulk: content() }) }, message));
  }

  it("is refused in a service's data folder", () =>
    assertRefused(
      ['serve', '--port', '0', '--data', folderWith({ 'cves.jsonl': 300 * MIB })],
      {},
      /cves\.jsonl.*limit of 256 MB/,
    ));

  it('is refused in a query', () =>
    Promise.all([
      assertRefused(['search', 'x'.repeat(20_000)], {}, /limit of 4,000 characters/),
      assertRefused(['search', 'x '.repeat(1000)], {}, /limit of 200/),
    ]));

  it("is refused in a feed's endless reply", async () => {
    feeds.intercept = (url, response) =>
      url.includes('first.org') && !sendForever(response, '{"data":[', '0,');
    await assertRefused(['show', IDS.likely], {}, /EPSS sent a reply over the limit of 64 MiB/);
  });

  for (const [what, handler, message] of [
    ['endless', (_, response) => sendForever(response, '{"description":"', 'x'), /limit of 64 MiB/],
    [
      'gzipped',
      (_, response) =>
        response
          .setHeader('content-encoding', 'gzip')
          .end(Buffer.concat(Array(2000).fill(gzipSync(' '.repeat(MIB))))),
      /limit of 64 MiB/,
    ],
    [
      'deep',
      (_, response) => response.end(`{"identifier":"${IDS.likely}","more":${nested('[', ']')}}`),
      /nested/,
    ],
  ]) {
    it(`is refused in a service's ${what} reply`, async () => {
      const service = await listen(handler);
      const env = { CVE_LENS_URL: service.url, CVE_LENS_TOKEN: 'token' };
      await assertRefused(['show', IDS.likely, '--json'], { env }, message).finally(service.close);
    });
  }
});
