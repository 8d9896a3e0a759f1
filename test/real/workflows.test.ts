import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { program } from '../support/programs';
import { ROOT } from '../support/temp';

const read = (file: string) => fs.readFileSync(path.join(ROOT, file), 'utf8');

function lint(workflow: string) {
  const { status, stdout, stderr } = spawnSync(program('actionlint'), ['-oneline', '-'], {
    input: workflow,
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}

describe('GitHub workflows, checked by actionlint', () => {
  const CLEAN = { status: 0, output: '' };

  it("accepts the repository's own, and would notice a wrong runner", () => {
    const workflow = read('.github/workflows/ci.yml');
    assert.deepEqual(lint(workflow), CLEAN);
    for (const runner of ['windows-latest', 'macos-latest']) {
      assert.match(lint(workflow.replace(runner, 'wrong')).output, /label "wrong" is unknown/);
    }
  });

  it('accepts those of the manual', () => {
    const blocks = [...read('docs/ci.md').matchAll(/^```yaml\n([^]*?)^```/gm)].map(([, text]) => text);
    const workflows = blocks.filter((text) => /^jobs:/m.test(text));
    assert.ok(workflows.length > 0);
    workflows.forEach((workflow) => assert.deepEqual(lint(workflow), CLEAN));
  });
});
