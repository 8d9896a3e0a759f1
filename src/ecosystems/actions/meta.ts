import type { EcosystemMeta } from '../ecosystem';

export const ACTIONS_META = {
  name: 'GitHub Actions',
  formats: {
    'action.yml': {
      role: 'manifest',
      withoutLockfile: 'declared-only',
      isOnePerFolder: true,
      isLinted: true,
      names: ['action.yml', 'action.yaml', '.github/workflows/*.yml', '.github/workflows/*.yaml'],
      mayBeEmpty: true,
    },
  },
} satisfies EcosystemMeta;
