import * as v from 'valibot';
import {
  alternatives,
  type CreateReader,
  FactList,
  findMatches,
  type SourceFacts,
  wordFinder,
} from './facts';
import { findEnclosing, listChildren, nodeSpan, type SourceNode } from './parser';

/** The keyword with the rest of its statement, or a call that imports. */
const IMPORT = /import(?:_module\b|__\b|orskip\b|_string\b|\b((?:[^\n;#\\]|\\\r?\n)*))/g;
const LOADER = /(?:^|\.)(?:import_module|__import__|importorskip|import_string)$/;
const PLUGINS = /entry_points\(|(?:run_module|find_spec|pkgutil\.resolve_name|pydoc\.locate)\((?!\s*['"])/;
const SETTINGS = /(?:settings|conf|config|noxfile|fabfile)\w*(?:[\\/]\w+)?\.py$/;

/** The lists of modules that Django and Sphinx load. */
const MODULE_LIST =
  /^[ \t]*(?:\w*APPS|MIDDLEWARE|extensions)(?::[^=\n]*)?[ \t]*(?:\+?=|\.)[^[(\n]*[[(]((?:#.*|[^\])#])*)/gm;

/** Python, also in notebooks. */
export const createPythonReader: CreateReader = (search, parser) => {
  const names = new Set(search.names);
  const known = new Set(search.known);
  const wantedRoots = new Set(search.names.map((name) => name.split('.')[0]));
  const findWords = wordFinder(search);
  // A module's path, a command, or the driver in a database's URL.
  const quoted = new RegExp(
    `['"+](?:python3? -m )?(${alternatives([...names, ...search.words])})(?=['".: ])`,
    'g',
  );
  const isSettled = (root: string): boolean => known.has(root) && !wantedRoots.has(root);

  const readModule = async (text: string, file: string): Promise<SourceFacts> => {
    const list = new FactList(text);
    list.doubt = PLUGINS.test(text) ? 'computed-import' : undefined;
    if (SETTINGS.test(file)) {
      list.mention(findWords(text.match(/"[^"\n]*"|'[^'\n]*'/g)?.join() ?? ''));
      const roots = [...text.matchAll(MODULE_LIST)].flatMap(
        ([, items = '']) => items.replace(/#.*/g, '').match(/(?<=['"])\w+(?=['".])/g) ?? [],
      );
      list.doubt ??= roots.every((root) => known.has(root)) ? undefined : 'unknown-import';
    }
    const imports = findMatches(text, IMPORT).filter(
      ({ 1: rest, index }) =>
        rest === undefined || /import_|__import/.test(rest) || !listRoots(text, index, rest).every(isSettled),
    );
    const strings = findMatches(text, quoted);
    if (imports.length + strings.length === 0) {
      return list.facts;
    }
    const add = (module: string, node: SourceNode): void => {
      const prefixes = module.split('.').map((_, at, parts) => parts.slice(0, at + 1).join('.'));
      for (const name of prefixes.filter((prefix) => names.has(prefix))) {
        list.use(nodeSpan(node), { name, isTypeOnly: file.endsWith('.pyi') || isForTypeChecking(node) });
      }
      if (!prefixes.some((prefix) => known.has(prefix))) {
        list.doubt ??= 'unknown-import';
      }
    };
    const read = (root: SourceNode): void => {
      for (const { index } of imports) {
        const node = root.descendantForIndex(index);
        const modules = node ? listModules(node) : [];
        if (modules === 'computed') {
          list.doubt = 'computed-import';
        } else if (modules.length === 0 && node?.parent?.type === 'ERROR') {
          list.doubt = 'unread';
        } else {
          modules.forEach(([module, place]) => add(module, place));
        }
      }
      list.mention(
        strings.flatMap(({ 1: word = '', index }) =>
          root.descendantForIndex(index + 1)?.type === 'comment' ? [] : word,
        ),
      );
    };
    await parser.parse(
      'python',
      text,
      read,
      Math.max(imports.at(-1)?.index ?? 0, strings.at(-1)?.index ?? 0),
    );
    return list.facts;
  };

  return async (text, file) => {
    if (!/\.ipynb$/i.test(file)) {
      return readModule(text, file);
    }
    const notebook = readNotebook(text);
    if (!notebook) {
      return { uses: [], mentions: [], doubt: 'unread' };
    }
    const { uses, mentions, doubt } = await readModule(notebook.code.join('\n'), file);
    return {
      uses: uses.map((use) => ({ ...use, line: notebook.lines[use.line - 1] ?? 1, column: 0, length: 0 })),
      mentions: [...mentions, ...findWords(notebook.commands.join('\n'))],
      doubt,
    };
  };
};

/** The top modules of what looks like an import statement, before it is parsed. */
function listRoots(text: string, index: number, rest: string): string[] {
  const before = text.slice(Math.max(0, index - 200), index);
  const from = /\bfrom(?:[ \t]|\\\r?\n)+([\w.]+)(?:[ \t]|\\\r?\n)+$/.exec(before)?.[1];
  const modules = from ? [from] : rest.split(',');
  return modules.flatMap((module) => /^[\s\\]*([^\s.\\(]+)/.exec(module)?.[1] ?? []);
}

/** @param word The keyword `import`, or the name of a function that imports. */
function listModules(word: SourceNode): [module: string, place: SourceNode][] | 'computed' {
  const { parent, type } = word;
  if (type === 'import' && parent) {
    const from = parent.childForFieldName('module_name');
    const named = parent
      .childrenForFieldName('name')
      .flatMap((each) => each?.childForFieldName('name') ?? each ?? []);
    if (named.some((name) => LOADER.test(name.text) && name.parent?.type === 'aliased_import')) {
      return 'computed';
    }
    if (!from) {
      return parent.type === 'import_statement' ? named.map((name) => [name.text, name]) : [];
    }
    // What is imported from a namespace may be a package of its own.
    const modules = named.length > 0 ? named.map(({ text }) => `${from.text}.${text}`) : [from.text];
    return from.type === 'relative_import' ? [] : modules.map((module) => [module, from]);
  }
  const call = type === 'identifier' ? findEnclosing(word, 'call') : undefined;
  const callee = call?.childForFieldName('function');
  if (callee?.endIndex !== word.endIndex || !LOADER.test(callee.text)) {
    return [];
  }
  const [first] = listChildren(call?.childForFieldName('arguments'));
  const argument = first?.childForFieldName('value') ?? first;
  const [, whole, start] = /^[a-z]?['"](?:([\w.]+)['"]$|([\w.]*\.))/.exec(argument?.text ?? '') ?? [];
  const module = whole ?? start;
  return !argument || !module ? 'computed' : module.startsWith('.') ? [] : [[module, argument]];
}

function isForTypeChecking(node: SourceNode): boolean {
  for (let block = findEnclosing(node, 'block'); block; block = findEnclosing(block.parent, 'block')) {
    if (/^(?:\w+\.)?TYPE_CHECKING$/.test(block.parent?.childForFieldName('condition')?.text ?? '')) {
      return true;
    }
  }
  return false;
}

const NotebookSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    cells: v.array(v.object({ cell_type: v.string(), source: v.union([v.string(), v.array(v.string())]) })),
  }),
);

/** The lines of the code cells, each with its line in the file, and the magic and shell commands among them. */
function readNotebook(text: string): { code: string[]; lines: number[]; commands: string[] } | undefined {
  const parsed = v.safeParse(NotebookSchema, text);
  if (!parsed.success) {
    return undefined;
  }
  const notebook = { code: new Array<string>(), lines: new Array<number>(), commands: new Array<string>() };
  const starts = [...text.matchAll(/"source"\s*:\s*\[?\s*/g)];
  let [offset, line] = [0, 1];
  for (const [at, { cell_type: type, source }] of parsed.output.cells.entries()) {
    const start = starts[at];
    const end = start ? start.index + start[0].length : offset;
    line += text.slice(offset, end).split('\n').length - 1;
    offset = end;
    const hasOwnLines = Array.isArray(source) && start?.[0].includes('\n') === true;
    const cell = type === 'code' ? [source].flat().join('') : '';
    const isOtherLanguage = /^%%(?!time|capture|prun|python)/.test(cell);
    for (const [row, code] of cell.split('\n').entries()) {
      const isCommand = isOtherLanguage || /^\s*(?:\w+\s*=\s*)?[%!]/.test(code);
      notebook.code.push(isCommand ? code.replace(/\S.*/, 'pass') : code);
      notebook.lines.push(hasOwnLines ? line + row : line);
      notebook.commands.push(isCommand ? code : '');
    }
  }
  return notebook;
}
