import { indexBy } from '../../base/lists';
import { parseJson } from '../../syntax/json';
import { itemsAt, membersAt, nodeAt, copySpan, stringAt, type SyntaxNode, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { LensError } from '../../base/errors';
import { type ReadContext, Shared, type SharedParser } from '../readContext';
import { tryParse } from '../relatedFiles';

const MANIFEST: SharedParser<SyntaxNode> = new Shared((text) => parseJson(text));

export function readComposerLock(text: string, context: ReadContext): Listing {
  const root = parseJson(text);
  if (['packages', 'packages-dev'].every((key) => nodeAt(root, key)?.kind !== 'list')) {
    throw notThisFormat('a Composer lockfile', 'list of "packages"');
  }
  const forDevelopment = new Set(itemsAt(root, 'packages-dev'));
  const packages = [...itemsAt(root, 'packages'), ...forDevelopment];
  // Packagist's packages come from git too, but have a URL that counts their installs. A mirror's may not.
  const marksRegistry = packages.some((each) => nodeAt(each, 'notification-url'));
  const owners = indexBy(packages.filter(isInWorkspace), (owner) => namesAt(owner, 'require'));
  const listKeys = (name: string): string[] => [
    `/${name}`,
    directKey('', name),
    ...(owners.get(name) ?? []).map((owner) => directKey(stringAt(owner, 'name')?.toLowerCase() ?? '', name)),
  ];
  const isProvided = providedByProject(context);
  const entries = packages.flatMap((each): Entry[] => {
    const name = textAt(each, 'name');
    if (!name) {
      return [];
    }
    const version = stringAt(each, 'version') ?? '';
    const isRemote = marksRegistry && nodeAt(each, 'source') && !nodeAt(each, 'notification-url');
    const names = [name.value.toLowerCase(), ...namesAt(each, 'replace'), ...namesAt(each, 'provide')];
    return [
      {
        name: name.value,
        version: version || null,
        isBranch: !/^v?\d/.test(version) || version.endsWith('-dev'),
        span: copySpan(name),
        source: isInWorkspace(each) ? 'workspace' : isRemote ? 'remote' : 'registry',
        registry: readOrigin(each),
        hashes: [stringAt(each, 'dist', 'shasum') || []].flat().map((hex) => `sha1:${hex}`),
        replaces: namesAt(each, 'replace'),
        dev: forDevelopment.has(each),
        keys: names.flatMap(listKeys),
        needs: membersAt(each, 'require').map(({ key, value }) => ({
          key: `/${key.toLowerCase()}`,
          name: key,
          range: stringAt(value),
          mayBeUnlocked: !key.includes('/') || isProvided(key),
        })),
      },
    ];
  });
  return { entries };
}

/** The project itself can stand in for a package, and only its manifest says so. Without one, it may for any. */
function providedByProject(context: ReadContext): (name: string) => boolean {
  const manifest = tryParse(context, 'composer.json', MANIFEST);
  if (!manifest || manifest instanceof LensError) {
    return () => true;
  }
  const names = [
    stringAt(manifest, 'name')?.toLowerCase(),
    ...namesAt(manifest, 'replace'),
    ...namesAt(manifest, 'provide'),
  ];
  const provided = new Set(names);
  return (name) => provided.has(name.toLowerCase());
}

/** A repository that counts no installs shows in the URL of its archives, unless a git host's API makes those. */
function readOrigin(entry: SyntaxNode): string | undefined {
  const archive = stringAt(entry, 'dist', 'url');
  const isFromApi = archive === undefined || /\/api[./]|\/get\//.test(archive);
  return (
    stringAt(entry, 'notification-url') ??
    (isFromApi ? stringAt(entry, 'source', 'url') : undefined) ??
    archive
  );
}

function isInWorkspace(entry: SyntaxNode): boolean {
  return stringAt(entry, 'dist', 'type') === 'path';
}

/** Without PHP's extensions, which a package can provide too. */
function namesAt(entry: SyntaxNode, section: string): string[] {
  return membersAt(entry, section)
    .map(({ key }) => key.toLowerCase())
    .filter((name) => name.includes('/'));
}
