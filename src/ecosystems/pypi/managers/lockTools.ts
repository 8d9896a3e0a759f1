import type { ToolCommand } from '../../../workspace/runner/scratchCopy';
import { lockfileRun, readProjectText, type Resolver } from '../../resolver';
import { PYTHON_ENV, pythonFilesFor } from './pythonFiles';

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
