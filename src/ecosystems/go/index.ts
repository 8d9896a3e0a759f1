import { goOrder } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { listEnclosingModules } from './importPaths';
import { GO_META } from './meta';

const INCOMPATIBLE = '+incompatible';

/** Advisories and scanners may leave out the `v` and the suffix that Go's commands need. A toolchain has neither. */
function spellFix(name: string, installed: string, fix: string): string {
  const suffix = installed.endsWith(INCOMPATIBLE) && !fix.includes('+') ? INCOMPATIBLE : '';
  return `${name === 'stdlib' ? '' : 'v'}${fix.replace(/^v/, '')}${suffix}`;
}

/** From version 2, a module's path ends with its major version, unless it is older than modules. */
function modulePathAt(name: string, installed: string | null, fix: string): string {
  const major = parseInt(fix.replace(/^v/, ''));
  const [, base = name, suffix] = /^(gopkg\.in\/.*\.|.*\/)v(\d+)$/.exec(name) ?? [];
  if (suffix !== undefined) {
    return major > Math.max(Number(suffix), 1) ? `${base}v${major}` : name;
  }
  const hasPlainPath =
    major < 2 || fix.endsWith(INCOMPATIBLE) || parseInt(installed?.replace(/^v/, '') ?? '2') >= 2;
  return hasPlainPath ? name : `${name}/v${major}`;
}

export const GO: Ecosystem = {
  ...GO_META,
  purlType: 'golang',
  scannerNames: ['gomod', 'gomodules', 'golangdep', 'govendor', 'gobinary', 'go-module'],
  names: {
    form: /^[\w.~/+-]+$/,
    example: 'golang.org/x/net',
    toolchain: ['stdlib', 'toolchain'],
    enclosingNames: listEnclosingModules,
    isPurlLossy: true,
  },
  versions: {
    order: goOrder,
    toOsv: (version) => version.replace(/^v/, ''),
    spellFix,
    nameAt: modulePathAt,
    inSbom: /^(?:go)?(v?\d[\w.+-]*)$/,
  },
  ranges: { syntax: 'exact' },
  readers: async () => ({ 'go.mod': (await import('./goMod')).readGoMod }),
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivateModules },
  source: async () => (await import('./source')).GO_SOURCE,
  advisoriesNameCode: true,
  managers: async () => (await import('./managers')).GO_MANAGERS,
};
