import { type FileKind, type FormatName, kindOfFile } from '../../core/dependencyFiles';
import { LensError } from '../../core/errors';
import { MIB } from '../../core/sizes';
import { lineFinder } from '../../core/span';
import { isolatedContext, type ReadContext } from './context';
import type { DependencyFile, Reader } from './dependency';
import { readBunLock } from './formats/bunLock';
import { readCargoLock } from './formats/cargoLock';
import { readCargoToml } from './formats/cargoToml';
import { readComposerJson } from './formats/composerJson';
import { readComposerLock } from './formats/composerLock';
import { readDepsJson } from './formats/dotnet/depsJson';
import { readPackagesConfig } from './formats/dotnet/packagesConfig';
import { readPackagesLock } from './formats/dotnet/packagesLock';
import { readProjectFile, readSharedFile } from './formats/dotnet/project';
import { readProjectAssets } from './formats/dotnet/projectAssets';
import { readGemfile } from './formats/gemfile';
import { readGemfileLock } from './formats/gemfileLock';
import { readGithubActions } from './formats/githubActions';
import { readGoMod } from './formats/goMod';
import { readBuildScript } from './formats/gradle/buildScript';
import { readVersionCatalog } from './formats/gradle/catalog';
import { readGradleLockfile } from './formats/gradle/lockfile';
import { readVerificationMetadata } from './formats/gradle/verificationMetadata';
import { readPom } from './formats/maven/pom';
import { readPackageJson } from './formats/packageJson';
import { readPackageLock } from './formats/packageLock';
import { readPdmLock } from './formats/pdmLock';
import { readPipfile } from './formats/pipfile';
import { readPipfileLock } from './formats/pipfileLock';
import { readPnpmLock } from './formats/pnpmLock';
import { readPnpmWorkspace } from './formats/pnpmWorkspace';
import { readPoetryLock } from './formats/poetryLock';
import { readPylock } from './formats/pylock';
import { readPyproject } from './formats/pyproject';
import { readRequirementsLock } from './formats/requirementsLock';
import { readRequirementsTxt } from './formats/requirementsTxt';
import { readSbom } from './formats/sbom';
import { readUvLock } from './formats/uvLock';
import { readYarnLock } from './formats/yarnLock';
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
