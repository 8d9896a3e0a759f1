import type { Span } from '../../base/span';
import { alternatives, blank, blankSpans, type CreateReader, FactList, wordFinder } from './facts';
import { findNodes, nodeSpan, type SourceNode } from './parser';

const USE = /\b(?:use\s+([\w\s:{},*#$]+);|extern\s+crate\s+(\w+(?:\s+as\s+\w+)?))/g;
const PATH = /(?<![\w.$]|[\w>]::)\w+(?:::(?:<[^<>;]*>::)?\w+)+/g;
const MACRO = /\b(\w+)!\s*[({[]|#\[(\w+)/g;
const COMMENT_OR_STRING = /\/\/.*|"(?:[^"\\\n]|\\.)*"/g;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const BUILT_IN_ROOTS =
  words(`std core alloc proc_macro test crate self super clippy rustfmt rustdoc diagnostic
  bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize`);

const BUILT_IN_MACROS = words(`assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert
  debug_assert_eq debug_assert_ne env eprint eprintln file format format_args include_bytes include_str line
  matches module_path option_env panic print println stringify thread_local todo unimplemented unreachable vec
  write writeln allow cfg_attr cold default deny deprecated derive doc expect forbid ignore inline macro_export
  must_use no_mangle non_exhaustive path repr should_panic test track_caller warn
  Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd`);

/** A path, with the names that the file has imported replaced by what they stand for. */
interface RustPath extends Span {
  readonly segments: readonly string[];
  readonly isDeclaration: boolean;
}

export const createRustReader: CreateReader = (search, parser) => {
  const names = new Set(search.names);
  const known = new Set([...search.known, ...BUILT_IN_ROOTS]);
  const findWords = wordFinder(search);
  const named = new RegExp(`\\b${alternatives(search.names)}\\b`);

  return async (text) => {
    const list = new FactList(text);
    // A file without a name can only add a doubt, for which a rough reading is enough.
    const { code, tests, quoted } = named.test(text)
      ? await parser.parse('rust', text, (root) => separateCode(root, text))
      : { code: text.replace(COMMENT_OR_STRING, blank), tests: [], quoted: '' };
    list.mention(findWords(quoted));
    const paths = listPaths(code);
    const isTest = ({ start }: Span): boolean =>
      tests.some((test) => test.start <= start && start < test.end);

    for (const name of names) {
      const own = paths.filter(({ segments }) => segments[0] === name);
      const declared = own.filter(({ isDeclaration }) => isDeclaration);
      // Without a `use`, the first full path stands for the import.
      const first = [own.find((each) => !isTest(each)) ?? own[0]].filter((each) => each !== undefined);
      const imports = declared.some((each) => !isTest(each)) ? declared : [...declared, ...first];
      imports.forEach((each) => list.use(each, { name, isTest: isTest(each) }));
      for (const { symbol } of search.symbols.filter((each) => each.name === name && own.length > 0)) {
        for (const span of findReferences(code, own, symbol.split('::'))) {
          list.use(span, { name, symbol, label: `${name}::${symbol}`, isTest: isTest(span) });
        }
      }
    }
    if (paths.some(({ segments: [root = ''] }) => /^[a-z]/.test(root) && !known.has(root))) {
      list.doubt = 'unknown-import';
    } else if (usesForeignMacro(code)) {
      list.doubt = 'macro';
    }
    return list.facts;
  };
};

/** The arguments of a macro have no syntax tree, so paths are read from the text without comments and strings. */
function separateCode(root: SourceNode, text: string): { code: string; tests: Span[]; quoted: string } {
  const others = findNodes(root, 'line_comment', 'block_comment', 'string_literal', 'raw_string_literal');
  const tests = findNodes(root, 'attribute_item')
    .filter((attribute) => /^#\[(?:cfg\(test\)|(?:\w+::)?test\b)/.test(attribute.text))
    .map((attribute) => {
      let item = attribute;
      while (/attribute_item|comment/.test(item.type) && item.nextNamedSibling) {
        item = item.nextNamedSibling;
      }
      return nodeSpan(item);
    });
  // An attribute's string can be a path, and an example in the documentation is compiled.
  const quoted = others.flatMap((node) => /^"[\w:]+"$|^\/\/[/!].*::.*/.exec(node.text)?.[0] ?? []);
  return { code: blankSpans(text, others.map(nodeSpan)), tests, quoted: quoted.join('\n') };
}

function listPaths(code: string): RustPath[] {
  const modules = new Set([...code.matchAll(/\bmod\s+(\w+)/g)].map(([, name]) => name));
  const bindings = new Map<string, readonly string[]>();
  const statements = [...code.matchAll(USE)].map(({ 0: whole, 1: tree, 2: crate, index }) => ({
    start: index,
    end: index + whole.length,
    leaves: expandUseTree(tree ?? crate ?? ''),
  }));
  for (const { segments, binding } of statements.flatMap(({ leaves }) => leaves)) {
    // `use time::time` must not hide the crate.
    if (binding !== segments[0] && binding !== '*') {
      bindings.set(binding, segments);
    }
  }
  const resolve = ([root = '', ...rest]: readonly string[]): string[] =>
    modules.has(root) ? ['self', root, ...rest] : [...(bindings.get(root) ?? [root]), ...rest];

  const rest = blankSpans(code, statements);
  const imported = new RegExp(`(?<![\\w.:$])${alternatives([...bindings.keys()])}(?!\\w|::)`, 'g');
  return [
    ...statements.flatMap(({ start, end, leaves }) =>
      leaves.map(({ segments }) => ({ start, end, segments: resolve(segments), isDeclaration: true })),
    ),
    ...[...rest.matchAll(PATH), ...rest.matchAll(imported)].map(({ 0: written, index }) => ({
      start: index,
      end: index + written.length,
      segments: resolve(written.replace(/<.*?>::/gs, '').split('::')),
      isDeclaration: false,
    })),
  ];
}

/** `a::{b, c as d}` gives `a::b` as `b`, and `a::c` as `d`. */
function expandUseTree(tree: string): { segments: string[]; binding: string }[] {
  const leaves: { segments: string[]; binding: string }[] = [];
  const prefixes: string[][] = [];
  for (const [, item = '', end] of `${tree},`.replaceAll('r#', '').matchAll(/([^{},]*)([{},])/g)) {
    const [written = '', alias] = item.trim().split(/\s+as\s+/);
    const own = written.split('::').map((segment) => segment.trim());
    const segments = [...(prefixes.at(-1) ?? []), ...own].filter(
      (segment, at) => segment !== '' && (segment !== 'self' || at === 0),
    );
    if (end === '{') {
      prefixes.push(segments);
    } else if (written) {
      leaves.push({ segments, binding: alias ?? segments.at(-1) ?? '' });
    }
    if (end === '}') {
      prefixes.pop();
    }
  }
  return leaves;
}

/** @param paths Those into the crate. They may lead to the symbol through a re-export. */
function findReferences(code: string, paths: readonly RustPath[], symbol: readonly string[]): Span[] {
  const [last = '', owner = ''] = symbol.toReversed();
  const isMethod = /^[A-Z]/.test(owner);
  const tail = isMethod ? [owner, last] : [last];
  const byPath = paths.filter(({ segments }) =>
    isMethod
      ? segments.slice(-2).join() === tail.join()
      : segments.includes(last, 1) &&
        segments.slice(1, segments.indexOf(last, 1)).every((each) => symbol.includes(each)),
  );
  const search = (pattern: string): Span[] =>
    [...code.matchAll(new RegExp(pattern, 'g'))].map(({ 0: found, index }) => ({
      start: index,
      end: index + found.length,
    }));
  const hasGlob = paths.some(({ segments }) => segments.at(-1) === '*');
  const globbed = hasGlob ? search(`(?<![\\w.:]|fn )${alternatives([tail.join('::')])}(?=\\s*[(:{])`) : [];
  const hasType =
    isMethod && (paths.some(({ segments }) => segments.includes(owner)) || (hasGlob && code.includes(owner)));
  const methods = hasType ? search(`(?<=\\.)${alternatives([last])}(?=\\s*(?:\\(|::<))`) : [];
  const references = [...byPath.filter(({ isDeclaration }) => !isDeclaration), ...globbed, ...methods];
  return references.length > 0 ? references : byPath;
}

/** The code that a macro writes can use any of the project's crates. */
function usesForeignMacro(code: string): boolean {
  const own = new Set([...code.matchAll(/macro_rules!\s*(\w+)/g)].map(([, name]) => name));
  const derived = [...code.matchAll(/\bderive\(([^)]*)/g)].flatMap(
    ([, list = '']) => list.match(/\w+/g) ?? [],
  );
  const used = [...code.matchAll(MACRO)].map(([, name, attribute]) => name ?? attribute ?? '');
  return [...derived, ...used].some((name) => !BUILT_IN_MACROS.has(name) && !own.has(name));
}
