import { syntaxError } from '../../syntax/errors';
import { parseToml } from '../../syntax/toml';
import {
  isText,
  itemsAt,
  type Member,
  membersAt,
  nodeAt,
  copySpan,
  stringAt,
  stringsAt,
  type SyntaxNode,
  type Text,
  textAt,
} from '../../syntax/tree';
import type { ReadContext } from '../readContext';
import { directKey, type Entry, type Include, type Listing, type ListingProblem } from '../dependency';
import { isDevExtra, pinnedVersion, pythonKey, readPep508, sourceOfTable } from './pep508';
import type { EdgeFacts } from '../../model/graph';

export function readPyproject(text: string, context: ReadContext): Listing {
  const root = parseToml(text);
  const tool = nodeAt(root, 'tool');
  const groups = [...membersAt(root, 'dependency-groups'), ...membersAt(tool, 'pdm', 'dev-dependencies')];
  const lists: (EdgeFacts & { list: SyntaxNode | undefined })[] = [
    { list: nodeAt(root, 'project', 'dependencies'), dev: false },
    { list: nodeAt(tool, 'flit', 'metadata', 'requires'), dev: false },
    ...membersAt(root, 'project', 'optional-dependencies').map(({ key, value }) => ({
      list: value,
      dev: isDevExtra(key),
      kind: 'extra' as const,
    })),
    ...['uv', 'rye'].map((name) => ({ list: nodeAt(tool, name, 'dev-dependencies'), dev: true })),
    ...groups.map(({ value }) => ({ list: value, dev: true })),
  ];
  // Only Poetry and uv always lock every extra and group.
  const locksAll = context.list('.').some((name) => /^(poetry|uv)\.lock$/i.test(name));
  const standard = lists
    .flatMap(({ list, dev, kind }, at) =>
      itemsAt(list)
        .filter(isText)
        .map((item) => ({ ...item, dev, kind, isOptional: at > 0 && !locksAll })),
    )
    .filter(({ value }) => !value.startsWith('-e '))
    .map(({ dev, kind, isOptional, ...item }): Entry => {
      const entry = readListed(text, item);
      return { ...entry, dev, kind, mayBeUnlocked: isOptional || entry.mayBeUnlocked };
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
      .flatMap((member) => poetryEntries(member, dev))
      .map((entry) => (dev && !locksAll ? { ...entry, mayBeUnlocked: true } : entry)),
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
  const manager = ['poetry', 'pdm', 'rye'].find((name) => nodeAt(tool, name)) ?? 'uv';
  const includes = readIncludes(tool);
  const isListed = includes.length > 0 || nodeAt(root, 'project', 'dependencies') || nodeAt(tool, 'poetry');
  const problems = isListed ? [] : unlisted(root, context);
  const workspace = nodeAt(tool, 'uv', 'workspace');
  const members = [
    ...stringsAt(workspace, 'members'),
    ...stringsAt(workspace, 'exclude').map((glob) => `!${glob}`),
  ];
  return {
    entries,
    includes,
    problems,
    members,
    projectName: owner || undefined,
    overrides: readOverrides(tool),
    lock: `${manager} lock`,
  };
}

/** A script that names its own packages in a comment, as PEP 723 defines. */
export function readInlineScript(text: string, { file }: ReadContext): Listing {
  const start = text.search(/^# \/\/\/ script\s*$/m);
  const end = start + text.slice(start).search(/^# \/\/\/\s*$/m);
  if (start < 0 || end < start) {
    return { entries: [], isUnrelated: true };
  }
  // Spaces take the place of all that is not TOML, so that offsets stay the same.
  const toml = text.slice(start, end).replace(/^#(?: \/\/\/ script)?/gm, (part) => ' '.repeat(part.length));
  const listed = itemsAt(parseToml(toml.padStart(end)), 'dependencies').filter(isText);
  const lockedIn = { below: `${file}.lock`, formats: ['script.py.lock'] };
  return {
    entries: listed.map((item) => ({ ...readListed(text, item), lockedIn })),
    isUnrelated: listed.length === 0,
  };
}

function readListed(text: string, { value, start, end }: Omit<Text, 'kind'>): Entry {
  // Read as written, so that offsets hold after an escape. Escapes come only in markers.
  const entry = readPep508(text.slice(start, end), start);
  if (!entry) {
    throw syntaxError('in a Python project', text, start, `"${value}" should look like name>=1.2.3`);
  }
  return entry;
}

function readOverrides(tool: SyntaxNode | undefined): string[] {
  return [
    ...stringsAt(tool, 'uv', 'override-dependencies').flatMap((each) => readPep508(each, 0)?.name ?? []),
    ...membersAt(tool, 'pdm', 'resolution', 'overrides').map(({ key }) => key),
  ].map(pythonKey);
}

/** Setuptools and Hatch can take the dependencies from requirements files. */
function readIncludes(tool: SyntaxNode | undefined): Include[] {
  const dynamic = nodeAt(tool, 'setuptools', 'dynamic');
  return [
    nodeAt(dynamic, 'dependencies', 'file'),
    ...membersAt(dynamic, 'optional-dependencies').map(({ value }) => nodeAt(value, 'file')),
    nodeAt(tool, 'hatch', 'metadata', 'hooks', 'requirements_txt', 'files'),
  ]
    .flatMap((files) => [files, ...itemsAt(files)].filter(isText))
    .map((file) => ({ path: file.value, span: copySpan(file) }));
}

/** Dependencies that only the build knows, unless a lockfile or a requirements file beside it has them. */
function unlisted(root: SyntaxNode, context: ReadContext): ListingProblem[] {
  const names = context.list('.');
  const dynamic = itemsAt(root, 'project', 'dynamic').find((each) => stringAt(each) === 'dependencies');
  const isInSetup =
    names.includes('setup.cfg') && /^install_requires\s*[=:]/m.test(context.read('setup.cfg') ?? '');
  // A `setup.py` or a `setup.cfg` is reported on its own.
  const isCovered = names.some((name) =>
    /^(requirements\.txt|(uv|pdm|requirements)\.lock|pylock\.toml|setup\.py)$/i.test(name),
  );
  return dynamic && !isInSetup && !isCovered
    ? [
        {
          code: 'dependencies-dynamic',
          severity: 'warning',
          isUnread: true,
          command: 'pip freeze',
          span: copySpan(dynamic),
        },
      ]
    : [];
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
      mayBeUnlocked: ['python', 'platform', 'markers'].some((key) => nodeAt(choice, key)),
      requirement: constraint && { value: constraint.value, ...copySpan(constraint) },
    };
  });
}
