import type { EcosystemMeta } from '../ecosystem';

export const GO_META = {
  name: 'Go',
  formats: {
    'go.mod': { role: 'manifest', lock: 'go mod tidy', install: 'go mod tidy' },
  },
  unsupported: { manifests: ['Gopkg.lock', 'glide.lock', 'Godeps.json'] },
} satisfies EcosystemMeta;
