import { syntaxError } from '../../syntax/errors';
import { parseToml } from '../../syntax/toml';
import { isText, itemsAt, type Member, membersAt, nodeAt, spanOf, stringAt, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing } from '../dependency';
import { isDevExtra, pinnedVersion, pythonKey, readPep508, sourceOfTable } from './pep508';

export function readPyproject(text: string): Listing {
  const root = parseToml(text);
  const tool = nodeAt(root, 'tool');
  const groups = [...membersAt(root, 'dependency-groups'), ...membersAt(tool, 'pdm', 'dev-dependencies')];
  const lists = [
    { list: nodeAt(root, 'project', 'dependencies'), dev: false },
    ...membersAt(root, 'project', 'optional-dependencies').map(({ key, value }) => ({
      list: value,
      dev: isDevExtra(key),
    })),
    { list: nodeAt(tool, 'uv', 'dev-dependencies'), dev: true },
    ...groups.map(({ value }) => ({ list: value, dev: true })),
  ];
  const standard = lists
    .flatMap(({ list, dev }) =>
      itemsAt(list)
        .filter(isText)
        .map((item) => ({ ...item, dev })),
    )
    .filter(({ value }) => !value.startsWith('-e '))
    .map(({ value, start, end, dev }): Entry => {
      // Read as written, so that offsets hold after an escape. Escapes come only in markers.
      const entry = readPep508(text.slice(start, end), start);
      if (!entry) {
        throw syntaxError('in a Python project', text, start, `"${value}" should read like name>=1.2.3`);
      }
      return { ...entry, dev };
    });
  const poetry = [
    { table: nodeAt(tool, 'poetry', 'dependencies'), dev: false },
    { table: nodeAt(tool, 'poetry', 'dev-dependencies'), dev: true },
    ...membersAt(tool, 'poetry', 'group').map(({ key, value }) => ({
      table: nodeAt(value, 'dependencies'),
      dev: key !== 'main',
    })),
  ].flatMap(({ table, dev }) =>
    membersAt(table)
      .filter(({ key }) => key.toLowerCase() !== 'python')
      .flatMap((member) => poetryEntries(member, dev)),
  );

  const owner = pythonKey(stringAt(root, 'project', 'name') ?? stringAt(tool, 'poetry', 'name') ?? '');
  const sources = new Map(membersAt(tool, 'uv', 'sources').map(({ key, value }) => [pythonKey(key), value]));
  const entries = [...standard, ...poetry].map((entry): Entry => {
    const key = pythonKey(entry.name);
    const uvSource = sources.get(key);
    // An extra may name the project itself.
    const source = key === owner ? 'workspace' : sourceOfTable(itemsAt(uvSource)[0] ?? uvSource);
    return { ...entry, source: source === 'registry' ? entry.source : source, keys: [directKey(owner, key)] };
  });
  const manager = ['poetry', 'pdm'].find((name) => nodeAt(tool, name)) ?? 'uv';
  return { entries, lock: `${manager} lock` };
}

/** A constraint, a table, or a list of tables for different platforms. */
function poetryEntries({ key: name, keySpan, value }: Member, dev: boolean): Entry[] {
  return (value.kind === 'list' ? value.items : [value]).map((choice) => {
    const constraint = textAt(choice) ?? textAt(choice, 'version');
    return {
      name,
      version: constraint ? pinnedVersion(constraint.value.replace(/^\d/, '==$&')) : null,
      span: keySpan,
      source: sourceOfTable(choice),
      dev,
      requirement: constraint && { value: constraint.value, ...spanOf(constraint) },
    };
  });
}
