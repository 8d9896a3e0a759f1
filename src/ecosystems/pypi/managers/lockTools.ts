import { type ToolCommand, ToolError } from '../../../workspace/runner/toolRunner';
import { lockfileRun, readProjectText, type Resolver } from '../../resolver';
import { PYTHON_ENV, PYTHON_SOURCE_FILES, pythonFilesFor } from './pythonFiles';
import type { TrialContext, TrialTool } from '../../trialTool';

const uvLock = (...args: string[]): ToolCommand => ({
  program: 'uv',
  args: ['lock', '--no-build', ...args],
  env: PYTHON_ENV,
});

const poetry = (...args: string[]): ToolCommand => ({
  program: 'poetry',
  args: ['--no-interaction', ...args],
  // It would otherwise leave an environment for the copy in its cache folder.
  env: { ...PYTHON_ENV, POETRY_VIRTUALENVS_IN_PROJECT: 'true' },
});

export const resolveWithUv: Resolver = async (target) =>
  lockfileRun(target, 'uv', pythonFilesFor(await readProjectText(target.manifest)), uvLock(), 'uv.lock');

export const resolveWithPoetry: Resolver = async (target) =>
  lockfileRun(
    target,
    'Poetry',
    pythonFilesFor(await readProjectText(target.manifest)),
    poetry('lock'),
    'poetry.lock',
  );

export const PYTHON_TRIAL: Pick<TrialTool, 'files' | 'writeRange' | 'canUpdate'> = {
  files: PYTHON_SOURCE_FILES,
  writeRange: (lowest, below) => (below ? `>=${lowest},<${below}` : `>=${lowest}`),
  canUpdate: () => true,
};

/** Python's tools take a yanked release if it is pinned, and only warn. One that the project had already is no news. */
export async function runWithoutYanked(
  { copy, folder, source }: TrialContext,
  command: ToolCommand,
): Promise<void> {
  const { tail } = await copy.run({ folder, ...command });
  const isNew = (line: string): boolean => !source.text.includes(/\d+(?:\.\d+)+/.exec(line)?.[0] ?? '');
  const warnings = copy.presentable(tail).filter((line) => /\byanked\b/.test(line) && isNew(line));
  if (warnings.length > 0) {
    throw new ToolError('failed', 'The version is yanked.', warnings);
  }
}

export const UV_TRIAL: TrialTool = {
  ...PYTHON_TRIAL,
  lock: (trial, updates) =>
    runWithoutYanked(trial, uvLock(...updates.map(({ name }) => `--upgrade-package=${name}`))),
};

export const POETRY_TRIAL: TrialTool = {
  ...PYTHON_TRIAL,
  async lock(trial, updates) {
    if (updates.length === 0 || (await trial.copy.listChanged()).length > 0) {
      await runWithoutYanked(trial, poetry('lock'));
    }
    if (updates.length > 0) {
      await runWithoutYanked(trial, poetry('update', '--lock', '--', ...updates.map(({ name }) => name)));
    }
  },
};
