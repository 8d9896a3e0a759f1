import type { EcosystemMeta } from '../ecosystem';

export const MAVEN_META = {
  name: 'Maven',
  formats: {
    'pom.xml': { role: 'manifest', install: 'mvn verify' },
    'build.gradle': {
      role: 'manifest',
      isProgram: true,
      isOnePerFolder: true,
      names: ['*.gradle', '*.gradle.kts'],
      mayBeEmpty: true,
      lock: 'gradle dependencies --write-locks',
      install: 'gradle build',
    },
    'libs.versions.toml': {
      role: 'manifest',
      isShared: true,
      subfolder: 'gradle',
      names: ['*.versions.toml'],
      install: 'gradle build',
    },
    'gradle.lockfile': {
      role: 'lockfile',
      manifest: 'build.gradle',
      install: 'gradle dependencies --write-locks',
    },
    'buildscript-gradle.lockfile': {
      role: 'lockfile',
      names: ['*-gradle.lockfile'],
      install: 'gradle dependencies --write-locks',
    },
    'verification-metadata.xml': {
      role: 'lockfile',
      manifest: 'build.gradle',
      subfolder: 'gradle',
      install: 'gradle --write-verification-metadata sha256',
    },
    'library.jar': { role: 'lockfile', incidental: /\.jar$/i, isBinary: true, isOnePerFolder: true },
  },
  unsupported: {
    lockfiles: ['build.sbt.lock', 'maven_install.json', 'dependency-locks/*.lockfile'],
    manifests: ['build.sbt', 'ivy.xml', 'project.clj', 'deps.edn'],
  },
} satisfies EcosystemMeta;
