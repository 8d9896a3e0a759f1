import { satisfies } from '@renovatebot/ruby-semver';
import { hasFormat, toolCommand, updating, withoutLockfile } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { BUNDLER_TRIAL, resolveWithBundler } from './bundlerTool';

const bundler: PackageManager = {
  name: 'Bundler',
  handles: hasFormat('Gemfile.lock'),
  resolve: resolveWithBundler,
  trial: BUNDLER_TRIAL,
  ...updating(({ name }) => toolCommand('bundle update', name)),
  updatesParents: true,
  satisfies(written, version) {
    // In a Gemfile each clause is a string of its own.
    const range = written.replace(/["']/g, '');
    return /^[\w\s.,<>=!~]+$/.test(range) && satisfies(version, range);
  },
};

export const RUBYGEMS_MANAGERS = [bundler, withoutLockfile(bundler, 'Gemfile')];
