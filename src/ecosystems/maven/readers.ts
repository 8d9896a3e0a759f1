import type { Readers } from '../ecosystem';
import { readBuildScript } from './gradle/buildScript';
import { readVersionCatalog } from './gradle/catalog';
import { readGradleLockfile } from './gradle/lockfile';
import { readVerificationMetadata } from './gradle/verificationMetadata';
import type { MAVEN_META } from './meta';
import { readCopiedJar } from './copiedJar';
import { readPom } from './pom/pom';

export const MAVEN_READERS: Readers<typeof MAVEN_META> = {
  'pom.xml': readPom,
  'build.gradle': readBuildScript,
  'libs.versions.toml': readVersionCatalog,
  'gradle.lockfile': readGradleLockfile,
  'buildscript-gradle.lockfile': readGradleLockfile,
  'verification-metadata.xml': readVerificationMetadata,
  'library.jar': readCopiedJar,
};
