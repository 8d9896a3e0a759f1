import type { Span } from '../../base/span';
import { alternatives } from './facts';

const USE = /\b(?:use\s+([\w\s:{},*#$]+);|extern\s+crate\s+(\w+(?:\s+as\s+\w+)?))/g;
const BLOCK = /\bmod\s+(\w+)\s*[;{]|[{}]/;
const PATH = /(?<![\w$]|[^.]\.|(?:\w|[^=-]>)::)(?:(?<![^=-]>)::)?\w+(?:::(?:<[^<>;]*>::)?\w+)+/;

/** A path, with the names that the file has imported replaced by what they stand for. */
export interface RustPath extends Span {
  readonly segments: readonly string[];
  readonly isDeclaration: boolean;
}

/** A block, and what its `use` and `mod` items name. */
interface Scope {
  readonly names: Map<string, readonly string[]>;
  readonly parent?: Scope;
  /** False for a module, unless it has `use super::*`. */
  seesParent: boolean;
}

/** @param code Without comments and strings. */
export function listPaths(code: string): RustPath[] {
  const imported = [...code.matchAll(USE)]
    .flatMap(([, tree, crate]) => expandUseTree(tree ?? crate ?? ''))
    .map(({ binding }) => binding)
    .filter((binding) => binding !== '*' && binding !== '_');
  const word = `(?<![\\w.:$])${alternatives(imported)}(?!\\w|::)`;
  const token = new RegExp([USE.source, BLOCK.source, PATH.source, word].join('|'), 'g');
  const written: (RustPath & { scope: Scope })[] = [];
  let scope: Scope = { names: new Map(), seesParent: false };
  for (const { 0: text, 1: tree, 2: crate, 3: module, index } of code.matchAll(token)) {
    const place = { start: index, end: index + text.length, scope };
    if (tree ?? crate) {
      for (const { segments, binding } of expandUseTree(tree ?? `::${crate}`)) {
        scope.seesParent ||= segments.join() === 'super,*';
        // `use time::time` must not hide the crate.
        if (binding !== segments.find(Boolean)) {
          scope.names.set(binding, segments);
        }
        written.push({ ...place, segments, isDeclaration: true });
      }
    } else if (module || text === '{') {
      if (module) {
        scope.names.set(module, ['self', module]);
      }
      scope = text.endsWith('{') ? { names: new Map(), parent: scope, seesParent: !module } : scope;
    } else if (text === '}') {
      scope = scope.parent ?? scope;
    } else {
      written.push({ ...place, segments: text.replace(/<.*?>::/gs, '').split('::'), isDeclaration: false });
    }
  }
  // An item's name holds in its whole block, also above it.
  return written.flatMap(({ scope: own, segments: [root = '', ...rest], ...path }) => {
    const bound = findName(own, root);
    const isVariable = !bound && !path.isDeclaration && rest.length === 0;
    return isVariable ? [] : { ...path, segments: [...(bound ?? [root]), ...rest].filter(Boolean) };
  });
}

function findName({ names, parent, seesParent }: Scope, name: string): readonly string[] | undefined {
  return names.get(name) ?? (parent && seesParent ? findName(parent, name) : undefined);
}

/** `a::{b, c as d}` gives `a::b` as `b`, and `a::c` as `d`. A path from `::` starts with an empty segment. */
function expandUseTree(tree: string): { segments: string[]; binding: string }[] {
  const leaves: { segments: string[]; binding: string }[] = [];
  const prefixes: string[][] = [];
  for (const [, item = '', end] of `${tree},`.replaceAll('r#', '').matchAll(/([^{},]*)([{},])/g)) {
    const [written = '', alias] = item.trim().split(/\s+as\s+/);
    const own = written.split('::').map((segment) => segment.trim());
    const segments = [...(prefixes.at(-1) ?? []), ...own].filter(
      (segment, at) => at === 0 || (segment !== '' && segment !== 'self'),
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
