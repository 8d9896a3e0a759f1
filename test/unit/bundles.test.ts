import assert from 'node:assert/strict';
import { activationBytes, loadedAtStart, outputsOf } from '../support/bundles';

function filesWithMcpSdk(build) {
  return Object.entries(outputsOf(build))
    .filter(([, { inputs }]) => Object.keys(inputs).some((input) => input.includes('@modelcontextprotocol')))
    .map(([file]) => file);
}

describe('the build', () => {
  it('loads under 200 KB at activation', () => {
    assert.ok(activationBytes() < 200_000, `${activationBytes()} bytes`);
  });

  it('has the MCP SDK only in a chunk of the command line that is loaded on demand', () => {
    const [chunk, ...others] = filesWithMcpSdk('cli');
    assert.deepEqual([typeof chunk, others, filesWithMcpSdk('extension')], ['string', [], []]);
    assert.ok(!loadedAtStart('cli').includes(chunk));
  });
});
