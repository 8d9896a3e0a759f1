import { LensError } from '../../base/errors';
import {
  copySpan,
  type Member,
  membersAt,
  nodeAt,
  stringAt,
  stringsAt,
  type SyntaxNode,
  textAt,
} from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { type ReadContext, Shared, type SharedParser } from '../readContext';
import { tryParse } from '../relatedFiles';

const OVERRIDES_FILE: SharedParser<string[]> = new Shared((text) => overriddenNames(parseYaml(text)[0]));

export function readPubspec(text: string, context: ReadContext): Listing {
  const [root] = parseYaml(text);
  const ownName = stringAt(root, 'name');
  if (ownName === undefined) {
    throw notThisFormat('a pubspec', '"name"');
  }
  const local = tryParse(context, 'pubspec_overrides.yaml', OVERRIDES_FILE) ?? [];
  return {
    ownName,
    entries: readPubspecEntries(root),
    // An SDK's packages bring in published ones, which only a lockfile names.
    isProgram: ['dependencies', 'dev_dependencies'].some((section) =>
      membersAt(root, section).some(({ value }) => nodeAt(value, 'sdk')),
    ),
    members: stringsAt(root, 'workspace'),
    overrides: [...overriddenNames(root), ...(local instanceof LensError ? [] : local)],
  };
}

export function readPubspecEntries(root: SyntaxNode | undefined): Entry[] {
  const read = (section: string, more: Partial<Entry>): Entry[] =>
    membersAt(root, section).map((member) => ({ ...readPubDependency(member), ...more }));
  return [
    ...read('dependencies', { dev: false }),
    ...read('dev_dependencies', { dev: true }),
    ...read('dependency_overrides', { direct: null }),
  ];
}

function overriddenNames(root: SyntaxNode | undefined): string[] {
  return membersAt(root, 'dependency_overrides').map(({ key }) => key);
}

function readPubDependency({ key: name, keySpan, value }: Member): Entry {
  const range = textAt(value) ?? textAt(value, 'version');
  const isLocal = nodeAt(value, 'path') ?? nodeAt(value, 'sdk');
  return {
    name,
    version: range && /^\d+\.\d+\.\d+\S*$/.test(range.value) ? range.value : null,
    span: keySpan,
    source: isLocal ? 'workspace' : nodeAt(value, 'git') ? 'remote' : 'registry',
    registry: stringAt(value, 'hosted') ?? stringAt(value, 'hosted', 'url'),
    requirement: range?.value ? { value: range.value, ...copySpan(range) } : undefined,
    keys: [name],
  };
}
