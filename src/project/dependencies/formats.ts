import { type FormatName, kindOfFile } from '../../core/dependencyFiles';
import { LensError } from '../../core/errors';
import { MIB } from '../../core/sizes';
import { lineFinder } from '../../core/span';
import type { DependencyFile, Listing } from './dependency';
import { readCargoLock } from './formats/cargoLock';
import { readCargoToml } from './formats/cargoToml';
import { readComposerLock } from './formats/composerLock';
import { readGemfileLock } from './formats/gemfileLock';
import { readGoMod } from './formats/goMod';
import { readGradleLockfile } from './formats/gradleLockfile';
import { readNugetLock } from './formats/nugetLock';
import { readPackageJson } from './formats/packageJson';
import { readPackageLock } from './formats/packageLock';
import { readPnpmLock } from './formats/pnpmLock';
import { readPoetryLock } from './formats/poetryLock';
import { readPom } from './formats/pom';
import { readPyproject } from './formats/pyproject';
import { readRequirementsTxt } from './formats/requirementsTxt';
import { readUvLock } from './formats/uvLock';
import { readYarnLock } from './formats/yarnLock';
import { withLineFeeds } from './lines';

export const MAX_DEPENDENCY_FILE_BYTES = 64 * MIB;

const READERS: Record<FormatName, (text: string) => Listing> = {
  'package.json': readPackageJson,
  'package-lock.json': readPackageLock,
  'npm-shrinkwrap.json': readPackageLock,
  'yarn.lock': readYarnLock,
  'pnpm-lock.yaml': readPnpmLock,
  'requirements.txt': readRequirementsTxt,
  'pyproject.toml': readPyproject,
  'poetry.lock': readPoetryLock,
  'uv.lock': readUvLock,
  'go.mod': readGoMod,
  'Cargo.toml': readCargoToml,
  'Cargo.lock': readCargoLock,
  'pom.xml': readPom,
  'gradle.lockfile': readGradleLockfile,
  'Gemfile.lock': readGemfileLock,
  'composer.lock': readComposerLock,
  'packages.lock.json': readNugetLock,
};

/** The dependencies come in the order of the text. Heavy: call it in a worker. */
export function readDependencies(path: string, saved: string): DependencyFile {
  const text = withLineFeeds(saved);
  const kind = kindOfFile(path);
  if (!kind) {
    throw new LensError('bad-input', 'Its name is not that of a manifest or a lockfile.');
  }
  // A lockfile that was emptied by accident must not read as clean.
  if (kind.format !== 'requirements.txt' && !text.trim()) {
    throw new LensError('bad-input', 'It is empty.');
  }
  const { entries, ownName, includes = [] } = READERS[kind.format](text);
  const lineOf = lineFinder(text);
  const dependencies = entries
    .filter(({ name }) => name !== '')
    .map((entry) => ({ ...entry, line: lineOf(entry.span.start) }))
    .sort((a, b) => a.span.start - b.span.start);
  return { ...kind, ownName, dependencies, includes };
}
