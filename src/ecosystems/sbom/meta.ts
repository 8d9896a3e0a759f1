import type { EcosystemMeta } from '../ecosystem';

/** An SBOM belongs to no ecosystem, as it can list the packages of any. */
export const SBOM_FORMATS: EcosystemMeta['formats'] = {
  'bom.json': {
    role: 'lockfile',
    names: [
      'bom.json',
      '*.bom.json',
      '*-bom.json',
      '*sbom*.json',
      '*.cdx.json',
      '*cyclonedx.json',
      '*spdx.json',
      '*spdx3.json',
      '*spdx.jsonld',
      '*spdx3.jsonld',
    ],
  },
};

/** The property of a project's component that has the reason why it is not complete. */
export const GAP_PROPERTY = 'cve-lens:incomplete';
