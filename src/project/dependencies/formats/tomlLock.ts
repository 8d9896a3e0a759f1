import { parseToml } from '../../syntax/toml';
import { itemsAt, nodeAt, spanOf, stringAt, type SyntaxNode, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import { indexBy } from '../find';

/** How one tool fills the `[[package]]` tables that Cargo, Poetry and uv all write. */
export interface TomlLockFormat {
  readonly title: string;
  keyOf(name: string): string;
  sourceOf(entry: SyntaxNode): Entry['source'];
  /** Each is `name`, or `name version` where several versions are locked. */
  needsOf(entry: SyntaxNode): string[];
}

export function readTomlLock(text: string, format: TomlLockFormat): Listing {
  const root = parseToml(text);
  if (!['package', 'version', 'metadata'].some((key) => nodeAt(root, key))) {
    throw notThisFormat(format.title, '[[package]] table');
  }
  const packages = itemsAt(root, 'package').flatMap((table) => {
    const name = textAt(table, 'name');
    const version = stringAt(table, 'version') ?? null;
    const [source, needs] = [format.sourceOf(table), format.needsOf(table)];
    return name ? [{ name: name.value, version, span: spanOf(name), source, needs }] : [];
  });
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
    return { ...entry, keys: [...keys, ...direct] };
  });
  return { entries };
}
