import { mavenOrder } from '../../versioning/maven';
import type { Ecosystem } from '../ecosystem';
import { MAVEN_META } from './meta';

/** The Java platform that a build is for. */
const FLAVOR = /[-.](?:android|jre\d*|jdk\d+)$/;

/** Guava publishes every release in both, and its advisories name either or neither. */
const PAIRED_FLAVORS = ['-jre', '-android'];

function withSameFlavor(installed: string, fix: string): string[] {
  const [wanted, given] = [FLAVOR.exec(installed)?.[0], FLAVOR.exec(fix)?.[0]];
  if (wanted && PAIRED_FLAVORS.includes(wanted)) {
    return [fix.replace(FLAVOR, '') + wanted];
  }
  return !wanted || !given || wanted === given ? [fix] : [];
}

export const MAVEN: Ecosystem = {
  ...MAVEN_META,
  purlType: 'maven',
  language: 'java',
  scannerNames: ['pom', 'gradle', 'sbt', 'jar', 'java-archive'],
  names: { form: /^[\w.-]+:[\w.-]+$/, example: 'org.yaml:snakeyaml', groupSeparator: ':' },
  versions: { order: mavenOrder, compatibleFixes: withSameFlavor, singlePackagePatch: /^\d+(?:\.\d+){3}/ },
  ranges: { syntax: 'intervals', bareVersion: 'minimum' },
  readers: async () => (await import('./readers')).MAVEN_READERS,
  source: async () => (await import('./source')).MAVEN_SOURCE,
  managers: async () => (await import('./managers')).MAVEN_MANAGERS,
};
