import type { VersionPart, VersionScheme } from '../../versioning/scheme';
import { semver } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { PUB_META } from './meta';

/** It ranks above a pre-release, and below any further number. */
const BUILD: VersionPart = { rank: -0.5, value: null, againstEnd: 1 };

/** Semantic Versioning, except that `1.0.0+1` is a later release than `1.0.0`. */
const pubOrder: VersionScheme = {
  comparable: semver.comparable,
  parse(version) {
    const [, build] = version.split('+');
    return [...semver.parse(version), ...(build ? [BUILD, ...semver.parse(`-${build}`).slice(1)] : [])];
  },
};

export const PUB: Ecosystem = {
  ...PUB_META,
  purlType: 'pub',
  language: 'dart',
  scannerNames: ['dart-pub'],
  names: { form: /^[a-z_]\w*$/i, example: 'archive' },
  versions: { order: pubOrder, isStrictSemver: true },
  ranges: { syntax: 'operators', separator: ' ', isCaretLoose: true },
  readers: async () => (await import('./readers')).PUB_READERS,
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivatePubNames },
  managers: async () => (await import('./managers')).PUB_MANAGERS,
};
