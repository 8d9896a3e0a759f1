import type { EcosystemMeta } from '../ecosystem';

export const HEX_META = {
  name: 'Hex',
  formats: {
    'mix.exs': { role: 'manifest', isProgram: true, lock: 'mix deps.get', install: 'mix deps.get' },
    'mix.lock': {
      role: 'lockfile',
      manifest: 'mix.exs',
      installFolders: ['deps', '_build'],
      install: 'mix deps.get',
    },
  },
  unsupported: { lockfiles: ['rebar.lock'], manifests: ['rebar.config', 'gleam.toml'] },
} satisfies EcosystemMeta;
