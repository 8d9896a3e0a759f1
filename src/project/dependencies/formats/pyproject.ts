import { syntaxError } from '../../syntax/errors';
import { parseToml } from '../../syntax/toml';
import {
  isText,
  itemsAt,
  type Member,
  membersAt,
  nodeAt,
  spanOf,
  stringAt,
  type SyntaxNode,
  textAt,
} from '../../syntax/tree';
import { directKey, type Entry, type Listing } from '../dependency';
import { nameKey } from '../names';
import { pinnedVersion, readPep508, sourceOfLocation } from './pep508';

export function readPyproject(text: string): Listing {
  const root = parseToml(text);
  const tool = nodeAt(root, 'tool');
  const groups = [
    ...membersAt(root, 'project', 'optional-dependencies'),
    ...membersAt(root, 'dependency-groups'),
    ...membersAt(tool, 'pdm', 'dev-dependencies'),
  ];
  const standard = [
    ...itemsAt(root, 'project', 'dependencies'),
    ...itemsAt(tool, 'uv', 'dev-dependencies'),
    ...groups.flatMap(({ value }) => itemsAt(value)),
  ]
    .filter(isText)
    .filter(({ value }) => !value.startsWith('-e '))
    .map(({ value, start, end }) => {
      // Read as written, so that offsets hold after an escape. Escapes come only in markers.
      const entry = readPep508(text.slice(start, end), start);
      if (!entry) {
        throw syntaxError('in a Python project', text, start, `"${value}" should read like name>=1.2.3`);
      }
      return entry;
    });
  const poetry = [
    ...membersAt(tool, 'poetry', 'dependencies'),
    ...membersAt(tool, 'poetry', 'dev-dependencies'),
    ...membersAt(tool, 'poetry', 'group').flatMap(({ value }) => membersAt(value, 'dependencies')),
  ]
    .filter(({ key }) => key.toLowerCase() !== 'python')
    .flatMap(poetryEntries);

  const owner = nameKey('PyPI', stringAt(root, 'project', 'name') ?? '');
  const sources = new Map(
    membersAt(tool, 'uv', 'sources').map(({ key, value }) => [nameKey('PyPI', key), value]),
  );
  const entries = [...standard, ...poetry].map((entry): Entry => {
    const key = nameKey('PyPI', entry.name);
    const uvSource = sources.get(key);
    // An extra may name the project itself.
    const source = key === owner ? 'workspace' : sourceOf(itemsAt(uvSource)[0] ?? uvSource);
    return { ...entry, source: source === 'registry' ? entry.source : source, keys: [directKey(owner, key)] };
  });
  return { entries };
}

/** A constraint, a table, or a list of tables for different platforms. */
function poetryEntries({ key: name, keySpan, value }: Member): Entry[] {
  return (value.kind === 'list' ? value.items : [value]).map((choice) => {
    const constraint = textAt(choice) ?? textAt(choice, 'version');
    return {
      name,
      version: constraint ? pinnedVersion(constraint.value.replace(/^\d/, '==$&')) : null,
      span: keySpan,
      source: sourceOf(choice),
      requirement: constraint && { value: constraint.value, ...spanOf(constraint) },
    };
  });
}

function sourceOf(table: SyntaxNode | undefined): Entry['source'] {
  const has = (...keys: string[]): boolean => keys.some((key) => nodeAt(table, key));
  if (has('path', 'workspace')) {
    return sourceOfLocation(stringAt(table, 'path') ?? '.');
  }
  return has('git', 'url', 'file') ? 'remote' : 'registry';
}
