import path from 'node:path';
import { nodeAt } from '../../../syntax/tree';
import { hasFormat, toolCommand, updating, withoutLockfile } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { satisfiesComposer } from './ranges';
import { COMPOSER_TRIAL, resolveWithComposer } from './composerTool';

const composer: PackageManager = {
  name: 'Composer',
  handles: hasFormat('composer.lock'),
  resolve: resolveWithComposer,
  trial: COMPOSER_TRIAL,
  ...updating(({ name }) => toolCommand('composer update --with-all-dependencies', name)),
  updatesParents: true,
  satisfies: satisfiesComposer,
  listNotes({ project, source, name }) {
    const manifest = project.readTree(path.join(path.dirname(source.file), 'composer.json'));
    return nodeAt(manifest, 'extra', 'patches', name) ? ['patched'] : [];
  },
};

export const COMPOSER_MANAGERS = [composer, withoutLockfile(composer, 'composer.json')];
