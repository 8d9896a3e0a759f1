import { memoize } from 'es-toolkit';
import type { Span } from '../../base/span';
import { alternatives, blank, blankSpans, type CreateReader, FactList, wordFinder } from './facts';
import { findNodes, nodeSpan, type SourceNode } from './parser';
import { listPaths, type RustPath } from './rustPaths';

const MACRO = /\b(\w+)!\s*[({[]|#\[(\w+)/g;
const COMMENT_OR_STRING = /\/\/.*|"(?:[^"\\\n]|\\.)*"|'[{}"]'/g;
const NOT_CODE = ['line_comment', 'block_comment', 'string_literal', 'raw_string_literal', 'char_literal'];

/** A parameter or a variable whose type is written, or follows from a constructor. */
const TYPED_DECLARATION =
  /[^:]:\s*(?:&(?:'\w+ )?(?:mut )?)?(?:[a-z_]+::)*(?!Self)(?:[A-Z]\w|\[|str\b)|=\s*(?:vec!|(?:[a-z_]+::)*(?!Self)[A-Z]\w+::)/;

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
    const isTest = (span: Span): boolean => tests.some((test) => isWithin(span, test));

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
  const others = findNodes(root, ...NOT_CODE);
  const tests = findNodes(root, 'attribute_item')
    .filter((attribute) => /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)/.test(attribute.text))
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
  const namesType =
    paths.some(({ segments }) => segments.includes(owner)) || (hasGlob && code.includes(owner));
  const findDeclarations = memoize((name: string) =>
    search(`\\blet\\s+(?:mut\\s+)?${name}\\b[^;]*|\\b${name}\\s*:[^:][^,;)={]*`),
  );
  // Types are not checked. The value's declaration decides where it tells, and else the file's imports do.
  const mayHaveType = ({ start }: Span): boolean => {
    const name = /(\w+)\s*\.$/.exec(code.slice(Math.max(0, start - 80), start))?.[1];
    const declared = name ? findDeclarations(name).findLast(({ end }) => end < start) : undefined;
    const text = declared ? code.slice(declared.start, declared.end) : '';
    return (
      (declared !== undefined && paths.some((each) => isWithin(each, declared))) ||
      (namesType && (text.includes(owner) || !TYPED_DECLARATION.test(text)))
    );
  };
  const methods = isMethod
    ? search(`(?<=\\.)${alternatives([last])}(?=\\s*(?:\\(|::<))`).filter(mayHaveType)
    : [];
  const references = [...byPath.filter(({ isDeclaration }) => !isDeclaration), ...globbed, ...methods];
  return references.length > 0 ? references : byPath;
}

function isWithin({ start }: Span, outer: Span): boolean {
  return outer.start <= start && start < outer.end;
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
