import { satisfies } from '@renovatebot/ruby-semver';
import { hasFormat, toolCommand, updating } from '../../managers';
import type { PackageManager } from '../../packageManager';

const bundler: PackageManager = {
  name: 'Bundler',
  handles: hasFormat('Gemfile.lock'),
  ...updating(({ name }) => toolCommand('bundle update', name)),
  updatesParents: true,
  satisfies(written, version) {
    // In a Gemfile each clause is a string of its own.
    const range = written.replace(/["']/g, '');
    return /^[\w\s.,<>=!~]+$/.test(range) && satisfies(version, range);
  },
};

export const RUBYGEMS_MANAGERS = [bundler];
