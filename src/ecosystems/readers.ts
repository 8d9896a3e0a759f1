import { type FileKind, type FormatName, kindOfFile } from './dependencyFiles';
import { LensError } from '../base/errors';
import { MIB } from '../base/sizes';
import { lineFinder } from '../base/span';
import { isolatedContext, type ReadContext } from './readContext';
import type { DependencyFile, Reader } from './dependency';
import { readBunLock } from './npm/bunLock';
import { readCargoLock } from './cargo/cargoLock';
import { readCargoToml } from './cargo/cargoToml';
import { readComposerJson } from './composer/composerJson';
import { readComposerLock } from './composer/composerLock';
import { readDepsJson } from './nuget/depsJson';
import { readPackagesConfig } from './nuget/packagesConfig';
import { readPackagesLock } from './nuget/packagesLock';
import { readProjectFile, readSharedFile } from './nuget/project';
import { readProjectAssets } from './nuget/projectAssets';
import { readGemfile } from './rubygems/gemfile';
import { readGemfileLock } from './rubygems/gemfileLock';
import { readGithubActions } from './actions/workflow';
import { readGoMod } from './go/goMod';
import { readBuildScript } from './maven/gradle/buildScript';
import { readVersionCatalog } from './maven/gradle/catalog';
import { readGradleLockfile } from './maven/gradle/lockfile';
import { readVerificationMetadata } from './maven/gradle/verificationMetadata';
import { readPom } from './maven/pom/pom';
import { readPackageJson } from './npm/packageJson';
import { readPackageLock } from './npm/packageLock';
import { readPdmLock } from './pypi/pdmLock';
import { readPipfile } from './pypi/pipfile';
import { readPipfileLock } from './pypi/pipfileLock';
import { readPnpmLock } from './npm/pnpmLock';
import { readPnpmWorkspace } from './npm/pnpmWorkspace';
import { readPoetryLock } from './pypi/poetryLock';
import { readPylock } from './pypi/pylock';
import { readPyproject } from './pypi/pyproject';
import { readRequirementsLock } from './pypi/requirementsLock';
import { readRequirementsTxt } from './pypi/requirementsTxt';
import { readSbom } from './sbom/read';
import { readUvLock } from './pypi/uvLock';
import { readYarnLock } from './npm/yarnLock';
import { withLineFeeds } from './lines';

export const MAX_DEPENDENCY_FILE_BYTES = 64 * MIB;

const READERS: Record<FormatName, Reader> = {
  'package.json': readPackageJson,
  'package-lock.json': readPackageLock,
  'npm-shrinkwrap.json': readPackageLock,
  'yarn.lock': readYarnLock,
  'pnpm-lock.yaml': readPnpmLock,
  'pnpm-workspace.yaml': readPnpmWorkspace,
  'bun.lock': readBunLock,
  'requirements.txt': readRequirementsTxt,
  'pyproject.toml': readPyproject,
  'poetry.lock': readPoetryLock,
  'uv.lock': readUvLock,
  'pdm.lock': readPdmLock,
  'pylock.toml': readPylock,
  'requirements.lock': readRequirementsLock,
  Pipfile: readPipfile,
  'Pipfile.lock': readPipfileLock,
  'go.mod': readGoMod,
  'Cargo.toml': readCargoToml,
  'Cargo.lock': readCargoLock,
  'pom.xml': readPom,
  'build.gradle': readBuildScript,
  'libs.versions.toml': readVersionCatalog,
  'gradle.lockfile': readGradleLockfile,
  'buildscript-gradle.lockfile': readGradleLockfile,
  'verification-metadata.xml': readVerificationMetadata,
  Gemfile: readGemfile,
  'Gemfile.lock': readGemfileLock,
  'composer.json': readComposerJson,
  'composer.lock': readComposerLock,
  'project.csproj': readProjectFile,
  'Directory.Packages.props': readSharedFile,
  'packages.config': readPackagesConfig,
  'packages.lock.json': readPackagesLock,
  'project.assets.json': readProjectAssets,
  'app.deps.json': readDepsJson,
  'action.yml': readGithubActions,
  'bom.json': readSbom,
};

/**
 * The dependencies come in the order of the text. Heavy: call it in a worker.
 * @param kind For a file whose name doesn't tell, such as one that another includes.
 */
export function readDependencies(
  path: string,
  saved: string,
  context: ReadContext = isolatedContext(path),
  kind: FileKind | undefined = kindOfFile(path),
): DependencyFile {
  const text = withLineFeeds(saved);
  if (!kind) {
    throw new LensError('bad-input', 'Its name does not match any known manifest or lockfile.');
  }
  if (!kind.mayBeEmpty && !text.trim()) {
    throw new LensError('bad-input', 'It is empty.');
  }
  if (text.includes('\0')) {
    throw new LensError('bad-input', 'It is binary, or UTF-16 without a byte order mark. Save it as UTF-8.');
  }
  const { entries, includes = [], problems = [], ...listing } = READERS[kind.format](text, context);
  const lineOf = lineFinder(text);
  const dependencies = entries
    .flatMap((entry) => {
      const ecosystem = entry.ecosystem ?? kind.ecosystem;
      return ecosystem && entry.name ? [{ ...entry, ecosystem, line: lineOf(entry.span.start) }] : [];
    })
    .sort((a, b) => a.span.start - b.span.start);
  return {
    ...kind,
    ...listing,
    dependencies,
    includes: includes.map((include) => ({ ...include, line: lineOf(include.span.start) })),
    problems: problems.map(({ span, ...problem }) => ({
      ...problem,
      file: path,
      line: span && lineOf(span.start),
    })),
  };
}
