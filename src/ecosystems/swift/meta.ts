import type { EcosystemMeta } from '../ecosystem';

const RESOLVE = 'swift package resolve';

export const SWIFT_META = {
  name: 'SwiftURL',
  formats: {
    'Package.swift': { role: 'manifest', isProgram: true, lock: RESOLVE, install: RESOLVE },
    'Package.resolved': {
      role: 'lockfile',
      manifest: 'Package.swift',
      installFolders: ['.build'],
      install: RESOLVE,
    },
    'project.pbxproj': {
      role: 'manifest',
      incidental: /[\\/]project\.pbxproj$/i,
      lock: 'xcodebuild -resolvePackageDependencies',
    },
  },
} satisfies EcosystemMeta;
