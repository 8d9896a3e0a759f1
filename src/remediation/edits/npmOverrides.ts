import { npmEntry } from '../../ecosystems/npm/entry';
import type { Requirement } from '../../ecosystems/dependency';
import { isText, membersAt, type SyntaxNode } from '../../syntax/tree';

/** An entry of npm's or pnpm's `overrides`, or of Yarn's `resolutions`. */
export interface OverrideEntry {
  readonly name: string;
  /** The packages below which it applies. Empty if it applies everywhere. */
  readonly parents: readonly string[];
  readonly requirement: Requirement;
}

export function readOverrides(
  text: string,
  table: SyntaxNode | undefined,
  above: readonly string[] = [],
): OverrideEntry[] {
  return membersAt(table).flatMap(({ key, keySpan, value }) => {
    // npm's `.` is the package of the enclosing key.
    const names = key === '.' ? above : [...above, ...namesIn(key)];
    if (!isText(value)) {
      return readOverrides(text, value, names);
    }
    const { name, requirement } = npmEntry(text, names.at(-1) ?? '', keySpan, value);
    return requirement ? [{ name, parents: names.slice(0, -1), requirement }] : [];
  });
}

/** The packages in a key such as Yarn's `express/qs` or pnpm's `express@4>qs@<6.7.3`. */
function namesIn(key: string): string[] {
  return key
    .split(/(?<=[^ |@])>/)
    .flatMap((part) => [...part.matchAll(/((?:@[^/@]+\/)?[^/@]+)(?:@[^/]*)?/g)])
    .flatMap(([, name = '']) => (name.startsWith('*') ? [] : name));
}
