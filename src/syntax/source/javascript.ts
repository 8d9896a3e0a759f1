import path from 'node:path';
import { alternatives, blank, type CreateReader, FactList, findMatches, wordFinder } from './facts';
import { findEnclosing, type Grammar, listChildren, nodeSpan, type SourceNode } from './parser';

const COMPONENT = /\.(?:vue|svelte|astro)$/i;
const SETTINGS = /^\.|\.conf(?:ig)?\.|^(?:gulpfile|gruntfile|knexfile|webpack\b)/i;
const SETTINGS_FOLDER = /[\\/]\.\w+[\\/][^\\/]+$/;

/** An HTML comment, a script element, or Astro's front matter. The second group of a pair is code. */
const SCRIPT_BLOCK =
  /<!--[^]*?(?:-->|$)|(<script(?:\s(?:"[^"]*"|'[^']*'|[^"'>])*)?(?<!\/)>)([^]*?)(?:<\/script|$)|^(\s*---)([^]*?)\n---/gi;

/** The start of a string, or where a bundler or a path puts a package's name. */
const NAME_START = /(?:['"`!~]|npm:|node_modules\/(?:\.bin\/)?)$/;

/** A command line that is given to a shell. */
const COMMAND = /\b(?:exec|spawn)\w*\(\s*['"`].*/g;

// A call whose argument is not one plain string, or a loader that is passed on. Apart, they are searched faster.
const COMPUTED_CALL = String.raw`(?:\.resolve)?\s*(?:\?\.)?\((?!\s*(?:'[^'\n]*'|"[^"\n]*")\s*\))`;
const COMPUTED_IMPORT = new RegExp(String.raw`import(?=[\s(.])(?:\.meta)?${COMPUTED_CALL}`, 'g');
const COMPUTED_REQUIRE = new RegExp(
  String.raw`require(?:(?:__)?${COMPUTED_CALL}|[),;\r\n])|createRequire\(`,
  'g',
);

const LOADER =
  /^(?:import|(?:module\.|require\.main\.)?_*require|__non_webpack_require__|(?:require|import\.meta)\.resolve|createRequire\(.*\))$/s;
const OWN_PATH =
  /^(?:['"`](?:\.{1,2}\/|[@~]\/|node:)|`\$\{__dirname|__dirname\b|(?:path\.)?(?:join|resolve)\(\s*__dirname\b)/;
const TYPE_POSITIONS = [
  'type_annotation',
  'type_alias_declaration',
  'type_query',
  'type_arguments',
  'type_parameters',
];

/** JavaScript and TypeScript, also within Vue, Svelte and Astro components. */
export const createJavaScriptReader: CreateReader = (search, parser) => {
  const names = new Set(search.names);
  const findWords = wordFinder(search);
  // One character first keeps the search quick. `NAME_START` then sorts out the rest.
  const quoted = new RegExp(`['"\`!~:/](${alternatives([...names, ...search.words])})(?=['"\`/?!@ ])`, 'g');

  return async (text, file) => {
    const list = new FactList(text);
    const code = COMPONENT.test(file) ? readComponent(text, list, findWords) : text;
    if (SETTINGS.test(path.basename(file)) || SETTINGS_FOLDER.test(file)) {
      list.mention(findWords(`${path.basename(file)} ${code.replace(/^\s*\/\/.*/gm, '')}`));
    }
    // A text that starts with a rare character is found fastest: `child_process` here, and `require` below.
    if (code.includes('_process')) {
      list.mention(findWords(code.match(COMMAND)?.join() ?? ''));
    }
    const named = findMatches(code, quoted).filter(({ index }) =>
      NAME_START.test(code.slice(Math.max(0, index - 20), index + 1)),
    );
    const computed = [
      ...findMatches(code, COMPUTED_IMPORT),
      ...(code.includes('quire') ? findMatches(code, COMPUTED_REQUIRE) : []),
    ];
    if (named.length + computed.length === 0) {
      return list.facts;
    }
    const read = (root: SourceNode): void => {
      for (const { 0: match, 1: name = '', index } of named) {
        const node = root.descendantForIndex(index + match.length - 1);
        const literal = node?.parent && findLiteral(node);
        const statement = literal && findImporter(literal);
        if (literal && statement && names.has(name) && namesModule(name, literal.text.slice(1, -1))) {
          const isTypeOnly = /\.d\.[cm]?ts$/.test(file) || importsOnlyTypes(statement);
          list.use(nodeSpan(literal), { name, isTypeOnly });
        } else if (node?.type !== 'comment') {
          list.mention(literal || root.hasError ? [name] : []);
        } else if (names.has(name) && /^\/\/\/\s*<reference\s+types/.test(node.text)) {
          list.use(nodeSpan(node), { name, isTypeOnly: true });
        }
      }
      if (computed.some(({ index }) => isComputedImport(root.descendantForIndex(index)))) {
        list.doubt = 'computed-import';
      }
    };
    const last = [...named, ...computed].reduce(
      (end, { 0: match, index }) => Math.max(end, index + match.length),
      0,
    );
    await parser.parse(chooseGrammar(file, text), code, read, last);
    return list.facts;
  };
};

/** A cast in angle brackets is valid only where JSX is not. */
function chooseGrammar(file: string, text: string): Grammar {
  const hasJsx = COMPONENT.test(file) ? /lang=["'][jt]sx/.test(text) : !/\.[cm]?ts$/i.test(file);
  return hasJsx ? 'tsx' : 'typescript';
}

/** Gives the code, which keeps its offsets. The markup is only searched. */
function readComponent(text: string, list: FactList, findWords: (text: string) => string[]): string {
  let [code, markup] = ['', ''];
  for (const match of text.matchAll(SCRIPT_BLOCK)) {
    const opening = match[1] ?? match[3] ?? match[0];
    const before = text.slice(code.length, match.index);
    markup += before + (match[1] ?? '');
    code += blank(before + opening) + (match[2] ?? match[4] ?? '');
  }
  markup += text.slice(code.length);
  list.mention(findWords(markup));
  list.doubt = /\bimport\((?!['"])/.test(markup) ? 'computed-import' : undefined;
  return code;
}

function findLiteral(node: SourceNode): SourceNode | undefined {
  return (
    [node, node.parent].find((each) => each?.type === 'string' || each?.type === 'template_string') ??
    undefined
  );
}

function namesModule(name: string, specifier: string): boolean {
  return specifier.split('!').some((part) => {
    const bare = part.replace(/^npm:|^.*node_modules\//, '');
    return bare.startsWith(name) && /^(?:$|[/?@])/.test(bare.slice(name.length));
  });
}

/** The statement or call that imports what this string names. */
function findImporter(literal: SourceNode): SourceNode | undefined {
  let argument = literal;
  // A subpath may be added to the name.
  const isSubpath = /^.(?:@[^/]*\/)?[^@/][^/]*\//.test(literal.text);
  while (
    isSubpath &&
    argument.parent?.type === 'binary_expression' &&
    argument.parent.startIndex === literal.startIndex
  ) {
    argument = argument.parent;
  }
  const { parent } = argument;
  if (parent?.type === 'arguments') {
    const call = parent.parent;
    const isFirst = listChildren(parent)[0]?.id === argument.id;
    return call && isFirst && LOADER.test(call.childForFieldName('function')?.text ?? '') ? call : undefined;
  }
  return parent?.childForFieldName('source')?.id === literal.id
    ? findEnclosing(parent, 'import_statement', 'export_statement')
    : undefined;
}

function importsOnlyTypes(importer: SourceNode): boolean {
  if (importer.type === 'call_expression') {
    const cast = findEnclosing(importer, 'as_expression', 'satisfies_expression');
    const isCastType = (cast?.firstChild?.endIndex ?? Infinity) <= importer.startIndex;
    return isCastType || findEnclosing(importer, ...TYPE_POSITIONS) !== undefined;
  }
  const text = importer.text.replace(/\/\*[^]*?\*\/|\/\/.*/g, '');
  const specifiers =
    /^\w+\s*\{([^}]*)\}/
      .exec(text)?.[1]
      ?.split(',')
      .filter((each) => each.trim()) ?? [];
  return (
    /^\w+\s+type(?:of)?(?:\s*[{*]|\s+(?!from\s*['"])[\w$])/.test(text) ||
    (specifiers.length > 0 && specifiers.every((each) => /^\s*type\s+(?!as\s+[\w$]+\s*$)\S/.test(each)))
  );
}

/** @param node The first word of what may be a loader's call. */
function isComputedImport(node: SourceNode | null): boolean {
  const { parent } = node ?? {};
  const given = parent?.childForFieldName('value') ?? parent?.childForFieldName('right');
  if (node?.text === 'require' && (parent?.type === 'arguments' || given?.id === node.id)) {
    return true;
  }
  const call = findEnclosing(node, 'call_expression', 'ERROR');
  if (!node || !call || /comment|string|regex|jsx_text/.test(node.type)) {
    return false;
  }
  if (call.type === 'ERROR') {
    return true;
  }
  if (node.text === 'createRequire') {
    // Under another name, its calls can't be told from others.
    return call.parent?.childForFieldName('name')?.text.endsWith('require') !== true;
  }
  const callee = call.childForFieldName('function');
  const [argument] = listChildren(call.childForFieldName('arguments'));
  if (!callee || !argument || callee.endIndex < node.endIndex || !LOADER.test(callee.text)) {
    return false;
  }
  const { text, type } = argument;
  const isLiteral = type === 'string' || (type === 'template_string' && !text.includes('${'));
  const hasFixedPackage = /^['"`](?:@[\w.-]+\/)?\w[\w.-]*\//.test(text);
  return !isLiteral && !hasFixedPackage && (!OWN_PATH.test(text) || text.includes('node_modules'));
}
