import { indexBy } from '../../base/lists';
import { alternatives, type CreateReader, FactList } from './facts';
import { findEnclosing, findNodes, listChildren, nodeSpan, type SourceNode } from './parser';

/** A name with this suffix stands for every package of a module, as in Go's own commands. */
export const WHOLE_MODULE = '/...';

const IMPORT_DECLARATION = /^import\s*(?:\((?:\/\/.*|[^)])*|.*)/gm;
const EXTERNAL_PATH = /^(?:import)?[ \t(]*(?:[\w.]+[ \t]+)?["`]([\w-]+\.[^"`\s]+)["`]/gm;

/** The longest of the modules that a package's path starts with. */
export function findModule(modules: ReadonlySet<string>, importPath: string): string | undefined {
  return importPath
    .split('/')
    .map((_, at, parts) => parts.slice(0, parts.length - at).join('/'))
    .find((prefix) => modules.has(prefix));
}

/** Its mentions are the paths of all the packages outside the standard library that a file seems to import. */
export const createGoReader: CreateReader = (search, parser) => {
  const names = new Set(search.names);
  const modules = new Set(search.known);
  const symbols = indexBy(search.symbols, ({ name }) => [name]);
  const quoted = new RegExp(
    `["\`]${alternatives(search.names.map((name) => name.replace(WHOLE_MODULE, '')))}["\`/]`,
    'g',
  );

  return async (text) => {
    const list = new FactList(text);
    // Go's own commands leave such a file out of every build.
    if (!text.includes('//go:build ignore')) {
      const declarations = text.match(IMPORT_DECLARATION)?.join('\n') ?? '';
      list.mention([...declarations.matchAll(EXTERNAL_PATH)].map(([, importPath = '']) => importPath));
    }
    list.doubt = text.includes('//go:generate') ? 'loaded-by-tool' : undefined;
    const hits = [...text.matchAll(quoted)];
    if (hits.length === 0) {
      return list.facts;
    }
    const mayRefer = search.symbols.some(
      ({ name, symbol }) => text.includes(name) && text.includes(symbol.replace(/.*\./, '')),
    );
    const read = (root: SourceNode): void => {
      for (const spec of findNodes(root, 'import_spec')) {
        const literal = spec.childForFieldName('path') ?? spec;
        const importPath = literal.text.slice(1, -1);
        for (const name of [importPath, `${findModule(modules, importPath)}${WHOLE_MODULE}`]) {
          if (names.has(name)) {
            list.use(nodeSpan(literal), { name });
          }
        }
        const given = spec.childForFieldName('name')?.text;
        const qualifiers = given ? [given] : guessPackageNames(importPath);
        for (const { symbol } of mayRefer && given !== '_' ? (symbols.get(importPath) ?? []) : []) {
          const label = `${guessPackageNames(importPath)[0]}.${symbol}`;
          findReferences(root, text, qualifiers, symbol).forEach((node) =>
            list.use(nodeSpan(node), { name: importPath, symbol, label }),
          );
        }
      }
    };
    await parser.parse('go', text, read, mayRefer ? undefined : hits.at(-1)?.index);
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
  const namesType = new RegExp(`\\b${prefix}(?:New)?${alternatives([type])}`);
  const origin = value.type === 'identifier' ? findDeclaration(value) : value;
  if (!origin || origin.type === 'selector_expression') {
    // A field, or a variable of the whole package, is declared elsewhere.
    return namesType.test(text);
  }
  const isBuiltByPackage = prefix !== '' && new RegExp(`(?:^|=\\s*)\\(?${prefix}\\w+\\(`).test(origin.text);
  return namesType.test(origin.text) || isBuiltByPackage;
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
