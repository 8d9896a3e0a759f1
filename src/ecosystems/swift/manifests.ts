import path from 'node:path';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { spanAt, withoutComments } from '../lines';
import type { ReadContext } from '../readContext';
import { foldersUpward } from '../relatedFiles';
import { releaseNumbers } from '../versions';
import { isLocalPath, swiftIdentity, swiftPackageName } from './names';

/** Where a `.package(…)` is, and its other arguments up to the first bracket that closes. */
const DEPENDENCY =
  /(\.package\s*\(\s*(?:name:\s*"[^"]*"\s*,\s*)?(url|id|path):\s*")([^"\\]+)"([^)]{0,500})/gi;
const VERSION = /(?<=")\d+\.\d+[\w.+-]*(?=")/;
const UPPER_BOUND = /\.\.([.<])\s*"([^"]+)"/;

/** The file is a program, so this finds only the dependencies that are written out. */
export function readPackageSwift(saved: string, context: ReadContext): Listing {
  const text = withoutComments(saved, /\/\/.*|\/\*[^]*?(?:\*\/|$)/);
  if (!/\bpackage/i.test(text)) {
    throw notThisFormat('a SwiftPM manifest', '"Package"');
  }
  const calls = [...text.matchAll(DEPENDENCY)];
  const lockedIn = findXcodeLockfiles(context);
  let [depth, previous] = [0, 0];
  const entries = calls.flatMap((call) => {
    const before = text.slice(previous, (previous = call.index));
    depth += before.split(/\{|#if\b/).length - before.split(/\}|#endif\b/).length;
    // What is in a block may have a condition.
    return call[2] === 'path' ? [] : { ...readSwiftDependency(call), mayBeUnlocked: depth > 0, lockedIn };
  });
  const members = calls.flatMap(({ 2: kind, 3: place = '' }) => (kind === 'path' ? place : []));
  return {
    entries,
    members,
    // It can load no other file. And for a package without dependencies, SwiftPM writes no lockfile.
    isProgram:
      (text.match(/\.package\b/gi)?.length ?? 0) > calls.length ||
      members.some((folder) => context.list(folder).length === 0),
    projectName: /\bPackage\s*\(\s*name:\s*"([^"]+)"/.exec(text)?.[1],
  };
}

function readSwiftDependency({
  1: opening = '',
  2: kind,
  3: place = '',
  4: rest = '',
  index,
}: RegExpExecArray): Entry {
  const span = spanAt(index + opening.length, place);
  const version = /\b(?:branch|revision)\b/.test(rest) ? null : VERSION.exec(rest);
  return {
    ...namePackage(place),
    ...(kind === 'id' && { source: 'remote' }),
    version: version && /\bexact\b/.test(rest) ? version[0] : null,
    span,
    requirement: version
      ? { value: version[0], ...spanAt(span.end + 1 + version.index, version[0]) }
      : undefined,
    range: version ? `>=${version[0]} ${readUpperBound(version[0], rest)}` : undefined,
  };
}

function readUpperBound(lowest: string, requirement: string): string {
  const [major, minor] = releaseNumbers(lowest);
  const [, sign, written] = UPPER_BOUND.exec(requirement) ?? [];
  if (written) {
    return `${sign === '<' ? '<' : '<='}${written}`;
  }
  return /upToNextMinor/.test(requirement)
    ? `<${major}.${minor + 1n}`
    : /\bfrom:/.test(requirement)
      ? `<${major + 1n}`
      : '';
}

/** Its `Package.resolved` is inside it, or inside a workspace near it. Many repositories leave that out. */
export function readXcodeProject(text: string, context: ReadContext): Listing {
  const lockedIn = findXcodeLockfiles(context);
  const entries = [...text.matchAll(/(\brepositoryURL = ")([^"]+)"/g)].map(
    ({ 1: opening = '', 2: url = '', index }): Entry => ({
      ...namePackage(url),
      version: null,
      span: spanAt(index + opening.length, url),
      lockedIn,
    }),
  );
  return { entries, isUnrelated: entries.length === 0 };
}

function namePackage(url: string): Pick<Entry, 'name' | 'source' | 'keys'> {
  return {
    name: swiftPackageName(url),
    source: isLocalPath(url) ? 'workspace' : 'registry',
    keys: [swiftIdentity(url)],
  };
}

/** Xcode keeps one lockfile for an application and its local packages. A workspace's is used before a project's. */
function findXcodeLockfiles(context: ReadContext): Entry['lockedIn'] {
  const bundles = foldersUpward(context).flatMap((folder) =>
    context.list(folder).map((name) => path.join(folder, name)),
  );
  const below = [
    ...bundles.filter((each) => each.endsWith('.xcworkspace')),
    ...bundles
      .filter((each) => each.endsWith('.xcodeproj'))
      .map((each) => path.join(each, 'project.xcworkspace')),
  ].find((each) => context.list(path.join(each, 'xcshareddata', 'swiftpm')).includes('Package.resolved'));
  return below ? { below, formats: ['Package.resolved'] } : undefined;
}
