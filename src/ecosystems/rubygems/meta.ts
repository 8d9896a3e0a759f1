import type { EcosystemMeta } from '../ecosystem';

export const RUBYGEMS_META = {
  name: 'RubyGems',
  formats: {
    Gemfile: {
      role: 'manifest',
      isProgram: true,
      names: ['Gemfile', 'gems.rb'],
      lock: 'bundle lock',
      install: 'bundle install',
    },
    'Gemfile.lock': {
      role: 'lockfile',
      names: ['Gemfile.lock', 'gems.locked'],
      manifest: 'Gemfile',
      install: 'bundle install',
    },
    'library.gem': { role: 'lockfile', incidental: /\.gem$/i, isBinary: true, isOnePerFolder: true },
  },
  unsupported: { manifests: ['*.gemspec'] },
} satisfies EcosystemMeta;
