import path from 'node:path';
import { nodeAt } from '../../../syntax/tree';
import { hasFormat, toolCommand, updating } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { pdm } from './pdm';
import { pip } from './pip';
import { resolveWithPipOrUv } from './pipTool';
import { UNLOCKED_PYTHON_TRIAL } from './pipTrial';
import { poetry } from './poetry';
import { satisfiesPython } from './python';
import { uv } from './uv';

const pipenv: PackageManager = {
  name: 'Pipenv',
  handles: hasFormat('Pipfile.lock'),
  // `pipenv update NAME` would write the name into the Pipfile, in place of its pin.
  ...updating(() => toolCommand('pipenv lock')),
  satisfies: satisfiesPython,
  assumesAllowed: () => true,
};

const withoutLockfile: PackageManager = {
  name: 'pip',
  handles: hasFormat('pyproject.toml', 'setup.cfg'),
  resolve: resolveWithPipOrUv,
  trial: UNLOCKED_PYTHON_TRIAL,
  install({ project, source }) {
    const pyproject = project.readTree(path.join(path.dirname(source.file), 'pyproject.toml'));
    const tool = ['poetry', 'pdm', 'uv'].find((name) => nodeAt(pyproject, 'tool', name));
    return toolCommand(tool ? `${tool} lock` : 'pip install .');
  },
};

export const PYPI_MANAGERS = [uv, poetry, pdm, pipenv, pip, withoutLockfile];
