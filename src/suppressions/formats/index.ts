import type { Format } from '../format';
import type { IgnoreFormatName } from '../kinds';
import { bundlerAudit } from './bundlerAudit';
import { cargoAudit } from './cargoAudit';
import { dependencyCheckSuppressions } from './dependencyCheck';
import { grypeIgnore } from './grype';
import { openVex } from './openVex';
import { osvScannerIgnore } from './osvScanner';
import { pnpmManifest, pnpmWorkspace } from './pnpm';
import { snykIgnore } from './snyk';
import { trivyIgnore } from './trivy';
import { trivyYaml } from './trivyYaml';

export const FORMATS: Record<IgnoreFormatName, Format> = {
  bundlerAudit,
  cargoAudit,
  dependencyCheck: dependencyCheckSuppressions,
  grype: grypeIgnore,
  openVex,
  osvScanner: osvScannerIgnore,
  pnpmManifest,
  pnpmWorkspace,
  snyk: snykIgnore,
  trivy: trivyIgnore,
  trivyYaml,
};
