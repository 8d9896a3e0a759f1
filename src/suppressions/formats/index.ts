import type { Format } from '../format';
import type { FormatName } from '../kinds';
import { bundlerAudit } from './bundlerAudit';
import { cargoAudit } from './cargoAudit';
import { dependencyCheck } from './dependencyCheck';
import { grype } from './grype';
import { openVex } from './openVex';
import { osvScanner } from './osvScanner';
import { pnpmManifest, pnpmWorkspace } from './pnpm';
import { snyk } from './snyk';
import { trivy } from './trivy';
import { trivyYaml } from './trivyYaml';

export const FORMATS: Record<FormatName, Format> = {
  bundlerAudit,
  cargoAudit,
  dependencyCheck,
  grype,
  openVex,
  osvScanner,
  pnpmManifest,
  pnpmWorkspace,
  snyk,
  trivy,
  trivyYaml,
};
