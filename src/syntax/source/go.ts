import { indexBy } from '../../base/lists';
import { alternatives, type CreateReader, FactList } from './facts';
import { findEnclosing, findNodes, listChildren, nodeSpan, type SourceNode } from './parser';

/** A name with this suffix stands for every package of a module, as in Go's own commands. */
export const WHOLE_MODULE = '/...';

/** Imports precede all other declarations, so they are read as Go's own commands read them: token by token. */
const HEADER_TOKEN =
  /[\s();]+|\/\/.*|\/\*[^]*?\*\/|package\s+[\p{L}\w]+|import\b|(?:([\p{L}\w.]+)\s*)?(["`][^"`\n]*["`])/guy;
const IGNORED_BUILD = /^\/\/(?:go:build| \+build) ignore(?:\s*$| &&)/;
const EXPORTED = /^\p{Lu}[^.]*(?:\.\p{Lu}.*)?$/u;

/** Such a function usually gives its package's main type. */
const CONSTRUCTOR = String.raw`New|Default|(?:Dial|Connect|Parse|Must)\w*`;

/** The longest of the modules that a package's path starts with. */
export function findModule(modules: ReadonlySet<string>, importPath: string): string | undefined {
  return importPath
    .split('/')
    .map((_, at, parts) => parts.slice(0, parts.length - at).join('/'))
    .find((prefix) => modules.has(prefix));
}

/** Its mentions are the paths of all the packages outside the standard library that a file imports. */
export const createGoReader: CreateReader = (search, parser) => {
  const names = new Set(search.names);
  const modules = new Set(search.known);
  const symbols = indexBy(search.symbols, ({ name }) => [name]);

  return async (text) => {
    const list = new FactList(text);
    const header = [...text.matchAll(HEADER_TOKEN)];
    const imports = header.flatMap(({ 0: token, 1: given, 2: literal, index }) => {
      const end = index + token.length;
      return literal ? { given, path: literal.slice(1, -1), span: { start: end - literal.length, end } } : [];
    });
    const external = imports.map(({ path }) => path).filter((path) => /^[^/]+\./.test(path));
    // Such a file is run by hand, and what it imports is not vendored.
    const isIgnored = header.some(([token]) => IGNORED_BUILD.test(token));
    list.mention(isIgnored ? [] : external);
    if (text.includes('//go:generate') || (isIgnored && external.length > 0)) {
      list.doubt = 'loaded-by-tool';
    }
    for (const { path, span } of imports) {
      [path, `${findModule(modules, path)}${WHOLE_MODULE}`]
        .filter((name) => names.has(name))
        .forEach((name) => list.use(span, { name }));
    }

    const wanted = imports.flatMap(({ given, path }) => {
      const guesses = guessPackageNames(path);
      return (given === '_' ? [] : (symbols.get(path) ?? []))
        .filter(({ symbol }) => EXPORTED.test(symbol) && text.includes(symbol.replace(/.*\./, '')))
        .map(({ symbol }) => ({
          qualifiers: given ? [given] : guesses,
          use: { name: path, symbol, label: `${guesses[0]}.${symbol}` },
        }));
    });
    if (wanted.length > 0) {
      await parser.parse('go', text, (root) => {
        for (const { qualifiers, use } of wanted) {
          findReferences(root, text, qualifiers, use.symbol).forEach((node) => list.use(nodeSpan(node), use));
        }
      });
    }
    return list.facts;
  };
};

/** Only a package's own source tells its name. By custom it is the path's last part, without decoration. */
function guessPackageNames(importPath: string): string[] {
  const lastPart = (whole: string): string => whole.slice(whole.lastIndexOf('/') + 1);
  const name = lastPart(importPath.replace(/[./]v\d+$/, ''));
  const plain = name.replace(/^go[-.]|[-.]go$/g, '');
  return [plain.replace(/\W/g, ''), ...plain.split(/\W/), name.replace(/\W/g, ''), lastPart(importPath)];
}

/** @param qualifiers What the file may call the package. `.` for a dot import. */
function findReferences(root: SourceNode, text: string, qualifiers: string[], symbol: string): SourceNode[] {
  const [first = '', method] = symbol.split('.');
  const words = [...text.matchAll(new RegExp(`\\b${alternatives([method ?? first])}\\b`, 'g'))].flatMap(
    ({ index }) => {
      const node = root.descendantForIndex(index);
      return node?.type.endsWith('identifier') ? node : [];
    },
  );
  const prefix = qualifiers.includes('.') ? '' : `${alternatives(qualifiers)}\\.`;
  return words.filter((word) => {
    const { parent } = word;
    const isMember =
      parent?.lastChild?.id === word.id && /^(?:selector_expression|qualified_type)$/.test(parent.type);
    const owner = isMember ? parent.firstChild : null;
    if (method) {
      return owner !== null && mayHaveType(owner, prefix, first, text);
    }
    return owner
      ? qualifiers.includes(owner.text) && !findDeclaration(owner)
      : prefix === '' && word.type !== 'field_identifier' && !findDeclaration(word);
  });
}

/**
 * Whether the file shows that a value comes from the package. Types are not checked.
 * @param prefix The source of a pattern for what precedes the package's members.
 */
function mayHaveType(value: SourceNode, prefix: string, type: string, text: string): boolean {
  const own = alternatives([type]);
  const typed = `\\b${prefix}${own}\\b`;
  const built = `\\b${prefix}(?:\\w*${own}\\w*|${prefix ? CONSTRUCTOR : '(?!)'})\\(`;
  const last = /\w+(?=(?:\(\))?$)/.exec(value.text)?.[0] ?? '';
  const declaration = value.type === 'identifier' ? findDeclaration(value) : undefined;
  if (declaration) {
    return (
      new RegExp(`${typed}|^${last}\\b[\\w\\s,]*:?=\\s*${built}`).test(declaration.text) && last !== 'err'
    );
  }
  // As in `request.Header.Set`, a field or its getter is often named after its type.
  if (last === type || new RegExp(`^[(&*]*(?:${typed}|${built})|^${prefix}Default${own}$`).test(value.text)) {
    return true;
  }
  // A field, or a variable of the whole package.
  const declared = `\\b${last}(?:, \\w+)*[ \\t:=&*]+(?:${typed}|${built})`;
  return last !== '' && !new RegExp(`^${prefix}$`).test(`${value.text}.`) && new RegExp(declared).test(text);
}

/** The parameter or local variable that a name refers to. */
function findDeclaration(name: SourceNode): SourceNode | undefined {
  const scope = findEnclosing(name, 'function_declaration', 'method_declaration');
  const declarations = scope
    ? findNodes(scope, 'parameter_declaration', 'var_spec', 'short_var_declaration')
    : [];
  return declarations.findLast((declaration) => {
    const block =
      findEnclosing(declaration, 'block', 'func_literal', 'if_statement', 'for_statement') ?? scope;
    return (
      declaration.endIndex <= name.startIndex &&
      (block?.endIndex ?? 0) >= name.endIndex &&
      listChildren(declaration.childForFieldName('left') ?? declaration).some(
        ({ type, text }) => type === 'identifier' && text === name.text,
      )
    );
  });
}
