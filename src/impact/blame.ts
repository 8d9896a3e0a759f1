import path from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { LensError } from '../base/errors';
import { decodeText } from '../base/text';
import { formatDay, SECOND } from '../base/time';
import { packageNameKey } from '../ecosystems/names';
import { readDependencies } from '../ecosystems/readers';
import { MAX_DEPENDENCY_FILE_BYTES } from '../ecosystems/limits';
import { versionKey } from '../ecosystems/versions';
import type { ProjectPackage } from '../model/impact';
import { findRepository, git, readObjectSync } from '../workspace/git';

export interface Introduction {
  readonly commit: string;
  /** The author's day. */
  readonly date: string;
}

/** A commit, its time and its parents, then the file's content before and after it. */
const CHANGE = /^(\w+) (\d+) (.*)\n+:\d+ \d+ (\w+) (\w+) /gm;
const LOG = [
  'log',
  '--follow',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--no-notes',
  '--no-abbrev',
  '--raw',
];

/**
 * The latest commit that brought this version into its file. Each candidate is parsed, so a file that was
 * only moved or formatted keeps its date. Null if git doesn't show it, as in a shallow clone.
 */
export async function findIntroduction(used: ProjectPackage): Promise<Introduction | null> {
  const { file, version } = used;
  const root = file ? findRepository(file) : undefined;
  if (!file || !root || !version) {
    return null;
  }
  const has = (object: string): boolean => {
    const bytes = /^0+$/.test(object) ? undefined : readObjectSync(root, object, MAX_DEPENDENCY_FILE_BYTES);
    return bytes !== undefined && listsPackage(file, decodeText(bytes), used);
  };
  const pattern = `-G${escapeRegExp(version.replace(/^v/, ''))}`;
  const [history, shallow] = await Promise.all([
    git(root, [...LOG, '--format=%H %at %P', pattern, '--', path.relative(root, file)]),
    git(root, ['rev-parse', '--is-shallow-repository']),
  ]).catch(() => ['', '']);
  for (const [, commit = '', time, parents, before = '', after = ''] of history.matchAll(CHANGE)) {
    const [had, hasNow] = [has(before), has(after)];
    if (had !== hasNow) {
      const isCutOff = !parents && shallow.trim() === 'true';
      return hasNow && !isCutOff ? { commit, date: formatDay(Number(time) * SECOND) } : null;
    }
  }
  return null;
}

function listsPackage(file: string, text: string, { ecosystem, name, version }: ProjectPackage): boolean {
  try {
    return readDependencies(file, text).dependencies.some(
      (each) =>
        packageNameKey(ecosystem, each.name) === packageNameKey(ecosystem, name ?? '') &&
        versionKey(ecosystem, each.version ?? '') === versionKey(ecosystem, version ?? ''),
    );
  } catch (error) {
    if (error instanceof LensError) {
      return false;
    }
    throw error;
  }
}
