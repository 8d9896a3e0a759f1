import { createRequire } from 'node:module';
import path from 'node:path';
import type { Language, Node, Parser } from '@vscode/tree-sitter-wasm';
import type { Span } from '../../base/span';
import { SECOND } from '../../base/time';

export type { Node as SourceNode };

/** The build copies these into `dist/grammars`. TSX reads JavaScript too. */
export type Grammar = 'tsx' | 'typescript' | 'python' | 'go' | 'rust' | 'java';

/** Recovering from errors can take far longer than parsing. */
const TIMEOUT_MS = 5 * SECOND;

type Library = typeof import('@vscode/tree-sitter-wasm');

// A thread has one instance of the runtime, which never unloads a grammar.
let runtime: Promise<{ library: Library; parser: Parser }> | undefined;
const languages = new Map<Grammar, Promise<Language>>();

export class ParseTimeout extends Error {}

/** Loads tree-sitter and each grammar on first use. */
export class SourceParser {
  /** @param folder Has tree-sitter's script and `.wasm` files. */
  constructor(private readonly folder: string) {}

  /**
   * The tree lives only during `read`.
   * @param upTo Nothing after this offset matters. If the text up to its line's end is valid, the rest is left out.
   */
  async parse<T>(grammar: Grammar, text: string, read: (root: Node) => T, upTo = text.length): Promise<T> {
    const { library, parser } = await (runtime ??= this.start());
    const language =
      languages.get(grammar) ?? library.Language.load(path.join(this.folder, `tree-sitter-${grammar}.wasm`));
    languages.set(grammar, language);
    parser.setLanguage(await language);

    // A backslash continues the line.
    const lineEnd = /[^\\\r]\r?\n/g;
    lineEnd.lastIndex = upTo;
    const end = lineEnd.test(text) ? lineEnd.lastIndex : 0;
    const deadline = Date.now() + TIMEOUT_MS;
    for (const part of end > 0 && end < text.length / 2 ? [text.slice(0, end), text] : [text]) {
      const tree = parser.parse(part, null, { progressCallback: () => Date.now() > deadline });
      try {
        if (tree && (part === text || !tree.rootNode.hasError)) {
          return read(tree.rootNode);
        }
      } finally {
        tree?.delete();
        parser.reset();
      }
    }
    throw new ParseTimeout();
  }

  private async start(): Promise<{ library: Library; parser: Parser }> {
    const script = path.join(this.folder, 'tree-sitter.js');
    const library: unknown = createRequire(script)(script);
    if (!isLibrary(library)) {
      throw new Error(`${script} is not tree-sitter.`);
    }
    await library.Parser.init({ locateFile: (name) => path.join(this.folder, name) });
    return { library, parser: new library.Parser() };
  }
}

function isLibrary(loaded: unknown): loaded is Library {
  return typeof loaded === 'object' && loaded !== null && 'Parser' in loaded;
}

export function nodeSpan({ startIndex, endIndex }: Node): Span {
  return { start: startIndex, end: endIndex };
}

export function findNodes(root: Node, ...types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node !== null);
}

/** The node itself or the nearest above it. */
export function findEnclosing(start: Node | null, ...types: string[]): Node | undefined {
  let node = start;
  while (node && !types.includes(node.type)) {
    node = node.parent;
  }
  return node ?? undefined;
}

/** Without comments. */
export function listChildren(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter(
    (child): child is Node => child !== null && child.type !== 'comment',
  );
}
