import { semver } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { SWIFT_META } from './meta';
import { swiftIdentity, swiftPackageName } from './names';

export const SWIFT: Ecosystem = {
  ...SWIFT_META,
  purlType: 'swift',
  scannerNames: [],
  names: {
    form: /^[\w.-]+(?:\/[\w.~-]+)+$/,
    example: 'github.com/apple/swift-nio',
    key: (name) => swiftPackageName(name).toLowerCase(),
    shortKey: swiftIdentity,
    osvSpellings: (name) => [name, ...new Set([name.toLowerCase(), swiftIdentity(name)])],
  },
  versions: { order: semver },
  // A manifest's requirement is the version after `from:`.
  ranges: { syntax: 'operators', bareVersion: 'minimum' },
  readers: async () => (await import('./readers')).SWIFT_READERS,
  managers: async () => (await import('./managers')).SWIFT_MANAGERS,
};
