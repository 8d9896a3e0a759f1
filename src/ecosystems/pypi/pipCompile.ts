import { indexBy } from '../../base/lists';
import type { Entry } from '../dependency';
import { pythonKey } from './pep508';

/** `# via a, b` after a pin, or `# via` with one `#   name` on each line below. */
const VIA = /#[ \t]+via\b.*(?:\r?\n[ \t]+# {2}.*)*/;

/**
 * Adds what the `# via` comments of pip-compile and uv tell. Without them a pin may be the output of
 * `pip freeze`, so only a range is known to be direct.
 */
export function withCompiledGraph(text: string, entries: readonly Entry[]): Entry[] {
  const annotated = entries.map((entry, at) => ({
    entry,
    key: pythonKey(entry.name),
    parents: readViaComment(text, entry, entries[at + 1]),
  }));
  const children = indexBy(annotated, ({ parents }) => parents.map(pythonKey));
  return annotated.map(({ entry, key, parents }) => ({
    ...entry,
    // The project's own files are named as `-r requirements.in` or `shop (pyproject.toml)`.
    direct:
      parents.length > 0 ? parents.some((parent) => parent.includes(' ')) : entry.version === null || null,
    keys: [key],
    needs: children.get(key)?.map((child) => ({ key: child.key })),
  }));
}

/** What the `# via` comment between two entries names. */
export function readViaComment(text: string, entry: Entry, next: Entry | undefined): string[] {
  const comment = VIA.exec(text.slice(entry.span.end, next?.span.start))?.[0] ?? '';
  return comment
    .replace(/#\s+via/, '')
    .split(/[#,]/)
    .map((parent) => parent.trim())
    .filter((parent) => parent !== '' && !/^(-c|--override) /.test(parent));
}
