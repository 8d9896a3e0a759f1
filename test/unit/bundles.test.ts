import assert from 'node:assert/strict';
import path from 'node:path';
import { activationBytes, outputsOf } from '../support/bundles';
import { runCli } from '../support/cli';
import { packageLock } from '../support/reports';
import { ROOT, tempFolder } from '../support/temp';

async function filesLoadedByCheck() {
  const cwd = tempFolder({
    'package-lock.json': packageLock({ widget: '1.0.0' }),
    'list.js': `process.on('exit', () => console.log(JSON.stringify(Object.keys(require.cache))));`,
  });
  const { json } = await runCli(['check', '--offline', '--json'], { cwd, nodeFlags: ['-r', './list.js'] });
  return json()
    .at(-1)
    .filter((file) => file.startsWith(path.join(ROOT, 'dist')))
    .map((file) => path.basename(file));
}

function filesWithMcpSdk(build) {
  return Object.entries(outputsOf(build))
    .filter(([, { inputs }]) => Object.keys(inputs).some((input) => input.includes('@modelcontextprotocol')))
    .map(([file]) => file);
}

describe('the build', () => {
  it('loads under 200 KB at activation', () => {
    assert.ok(activationBytes() < 200_000, `${activationBytes()} bytes`);
  });

  it('has the MCP SDK only in a chunk of the command line that is loaded on demand', async () => {
    const [chunk, ...others] = filesWithMcpSdk('cli');
    assert.deepEqual([typeof chunk, others, filesWithMcpSdk('extension')], ['string', [], []]);
    const loaded = await filesLoadedByCheck();
    assert.ok(!loaded.includes(path.basename(chunk)), `${loaded}`);
  });

  it('loads none of the large libraries for a check', async () => {
    assert.deepEqual(await filesLoadedByCheck(), ['cli.js']);
  });
});
