import { goOrder } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { GO_META } from './meta';

export const GO: Ecosystem = {
  ...GO_META,
  purlType: 'golang',
  scannerNames: ['gomod', 'gomodules', 'golangdep', 'govendor', 'gobinary', 'go-module'],
  names: {
    form: /^[\w.~/+-]+$/,
    example: 'golang.org/x/net',
    toolchain: ['stdlib', 'toolchain'],
    isPurlLossy: true,
  },
  versions: {
    order: goOrder,
    toOsv: (version) => version.replace(/^v/, ''),
    inSbom: /^(?:go)?(v?\d[\w.+-]*)$/,
  },
  ranges: { syntax: 'exact' },
  readers: async () => ({ 'go.mod': (await import('./goMod')).readGoMod }),
};
