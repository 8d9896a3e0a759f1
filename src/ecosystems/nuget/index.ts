import { capitalize } from 'es-toolkit';
import { nugetOrder } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { NUGET_META } from './meta';

/** Most ids capitalize each part, so that spelling is tried for one that is written in a single case. */
function likelySpellings(name: string): [string, ...string[]] {
  const isOneCase = [name.toLowerCase(), name.toUpperCase()].includes(name);
  return isOneCase ? [name, name.split('.').map(capitalize).join('.')] : [name];
}

export const NUGET: Ecosystem = {
  ...NUGET_META,
  purlType: 'nuget',
  scannerNames: ['paket', 'dotnet', 'dotnet-core', 'packages-props'],
  names: {
    form: /^[\p{L}\w.-]+$/u,
    example: 'Newtonsoft.Json',
    key: (name) => name.toLowerCase(),
    osvSpellings: likelySpellings,
    isOsvCaseUnknown: true,
  },
  versions: { order: nugetOrder },
  ranges: { syntax: 'intervals', bareVersion: 'minimum' },
  readers: async () => (await import('./readers')).NUGET_READERS,
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivateNuGetNames },
  managers: async () => (await import('./managers')).NUGET_MANAGERS,
};
