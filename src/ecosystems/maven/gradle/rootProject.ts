import path from 'node:path';
import { SKIPPED_FOLDERS } from '../../../base/paths';
import type { ReadContext } from '../../readContext';
import { nodeWord, parseScript, type Phrase } from './syntax';

/** What these blocks declare is in other lockfiles than the root project's. */
const LOCKED_ELSEWHERE = /^(subprojects|project|configure|buildscript)$/;
const ADDS_CODE = /(^|\.)(dependencies|sourceSets)(\.|$)/;
/** A folder with one of these is judged as a project of its own. */
const OWN_BUILD_FILE = /^(gradle\.lockfile|pom\.xml|.*\.gradle(\.kts)?)$/i;

/** Gradle writes no lockfile for a root project that has no code and no dependencies of its own. */
export function isRootOfLockedProjects(text: string, context: ReadContext): boolean {
  const subfolders = (folder: string): string[] =>
    context
      .list(folder)
      .filter((name) => !name.includes('.') && name !== 'buildSrc' && !SKIPPED_FOLDERS.includes(name))
      .map((name) => path.join(folder, name));
  if (context.list('.').includes('src')) {
    return false;
  }
  const below = subfolders('.').flatMap((folder) => [folder, ...subfolders(folder)]);
  // Only the root's script can say what such a project depends on.
  const isUnlocked = (folder: string): boolean =>
    context.list(folder).includes('src') &&
    context.list(path.join(folder, 'src')).includes('main') &&
    !context.list(folder).some((name) => OWN_BUILD_FILE.test(name));
  return (
    below.some((folder) => context.list(folder).includes('gradle.lockfile')) &&
    !below.some(isUnlocked) &&
    !parseScript(text).some(mayAddCode)
  );
}

function mayAddCode(statement: Phrase): boolean {
  const isElsewhere = LOCKED_ELSEWHERE.test(nodeWord(statement[0]));
  return (
    !isElsewhere &&
    statement.some((node) => ('items' in node ? node.items.some(mayAddCode) : ADDS_CODE.test(nodeWord(node))))
  );
}
