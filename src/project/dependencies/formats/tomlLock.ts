import { indexBy } from '../../../core/lists';
import { syntaxError } from '../../syntax/errors';
import { parseToml } from '../../syntax/toml';
import { itemsAt, nodeAt, stringAt, type SyntaxNode, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';

/** How one tool fills the `[[package]]` tables that Cargo, Poetry and uv all write. */
export interface TomlLockFormat {
  readonly title: string;
  keyOf(name: string): string;
  sourceOf(entry: SyntaxNode): Entry['source'];
  /** Each is `name`, or `name version` where several versions are locked. */
  needsOf(entry: SyntaxNode): string[];
}

/** Parsed whole, 20 MB take 1.8 GB of memory. A part ten times this size already makes collecting it slow. */
const PART_LENGTH = 10_000;

export function readTomlLock(text: string, format: TomlLockFormat): Listing {
  const packages: (Omit<Entry, 'needs'> & { needs: string[] })[] = [];
  let isLockfile = false;
  for (const { root, offset } of partsOf(text)) {
    isLockfile ||= ['package', 'metadata'].some((key) => nodeAt(root, key));
    for (const table of itemsAt(root, 'package')) {
      const name = textAt(table, 'name');
      if (!name) {
        throw syntaxError(`in ${format.title}`, text, offset + table.start, 'its package has no name');
      }
      packages.push({
        name: name.value,
        version: stringAt(table, 'version') ?? null,
        span: { start: offset + name.start, end: offset + name.end },
        source: format.sourceOf(table),
        needs: format.needsOf(table),
      });
    }
  }
  if (!isLockfile) {
    throw notThisFormat(format.title, '[[package]] table');
  }
  const owners = indexBy(
    packages.filter(({ source }) => source === 'workspace'),
    ({ needs }) => needs,
  );
  const entries = packages.map((entry): Entry => {
    const name = format.keyOf(entry.name);
    const keys = [name, `${name} ${entry.version ?? ''}`];
    const direct = keys
      .flatMap((key) => owners.get(key) ?? [])
      .map((owner) => directKey(format.keyOf(owner.name), name));
    return { ...entry, keys: [...keys, ...direct], needs: entry.needs.map((key) => ({ key })) };
  });
  return { entries };
}

function* partsOf(text: string): Generator<{ root: SyntaxNode; offset: number }> {
  for (let offset = 0; offset < text.length;) {
    const end = text.indexOf('\n[[package]]', offset + PART_LENGTH) + 1 || text.length;
    yield { root: parseToml(text, { start: offset, end }), offset };
    offset = end;
  }
}
