import { type Member, membersAt, nodeAt, stringAt } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { cutOffProblem, directKey, type Entry, type Listing, notThisFormat } from '../dependency';

/** An SDK's packages, such as `flutter`, have no version of their own. Any other source is remote. */
const SOURCES = new Map<string, Entry['source']>([
  ['hosted', 'registry'],
  ['path', 'workspace'],
  ['sdk', 'workspace'],
]);

export function readPubspecLock(text: string): Listing {
  const [root] = parseYaml(text);
  // Pub ends the file with the versions of the SDKs.
  const isWhole = Boolean(nodeAt(root, 'sdks') ?? nodeAt(root, 'sdk'));
  if (!isWhole && !nodeAt(root, 'packages')) {
    throw notThisFormat('a Pub lockfile', '"packages"');
  }
  return {
    entries: membersAt(root, 'packages').map(readLockedPackage),
    problems: isWhole ? [] : [cutOffProblem(text)],
  };
}

function readLockedPackage({ key: name, keySpan, value }: Member): Entry {
  const source = SOURCES.get(stringAt(value, 'source') ?? 'hosted') ?? 'remote';
  const use = stringAt(value, 'dependency');
  const hash = stringAt(value, 'description', 'sha256');
  return {
    name,
    version: stringAt(value, 'version') ?? null,
    span: keySpan,
    source,
    registry: source === 'registry' ? stringAt(value, 'description', 'url') : undefined,
    hashes: hash ? [`sha256:${hash}`] : undefined,
    // An override says nothing of who needs the package.
    direct: use === undefined || use === 'direct overridden' ? undefined : use.startsWith('direct'),
    dev: use === 'direct dev' || (use === 'direct main' ? false : undefined),
    keys: [directKey('', name)],
  };
}
