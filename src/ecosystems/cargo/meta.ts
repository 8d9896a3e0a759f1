import type { EcosystemMeta } from '../ecosystem';

export const CARGO_META = {
  name: 'crates.io',
  formats: {
    'Cargo.toml': { role: 'manifest', lock: 'cargo generate-lockfile', install: 'cargo check' },
    'Cargo.lock': { role: 'lockfile', manifest: 'Cargo.toml', install: 'cargo check' },
  },
} satisfies EcosystemMeta;
