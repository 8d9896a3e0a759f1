import { indexBy } from '../base/lists';
import { syntaxError } from '../syntax/errors';
import { parseToml } from '../syntax/toml';
import { itemsAt, nodeAt, stringAt, type SyntaxNode, textAt } from '../syntax/tree';
import { cutOffProblem, directKey, type Entry, type Listing, type Need, notThisFormat } from './dependency';

/** How one tool fills the `[[package]]` tables that Cargo and the Python tools all write. */
export interface TomlLockFormat {
  readonly title: string;
  /** The name of those tables, if it is not `package`. */
  readonly table?: string;
  toKey(name: string): string;
  readSource(entry: SyntaxNode): Entry['source'];
  /** Each key is `name`, or `name version` where several versions are locked. */
  readNeeds(entry: SyntaxNode): Need[];
  isDev?(entry: SyntaxNode): boolean | undefined;
  readHashes(entry: SyntaxNode): string[];
  readRegistry?(entry: SyntaxNode): string | undefined;
  /** Whether the text lacks something that the tool always writes. */
  isCutOff?(entries: readonly Entry[]): boolean;
}

/** Parsed whole, 20 MB take 1.8 GB of memory. A part ten times this size already makes collecting it slow. */
const PART_LENGTH = 10_000;

export function readTomlLock(text: string, format: TomlLockFormat): Listing {
  const { table: tableName = 'package' } = format;
  const packages: Entry[] = [];
  let isLockfile = false;
  for (const { root, offset } of parseInParts(text, tableName)) {
    isLockfile ||= [tableName, 'metadata', 'lock-version'].some((key) => nodeAt(root, key));
    for (const table of itemsAt(root, tableName)) {
      const name = textAt(table, 'name');
      if (!name) {
        throw syntaxError(`in ${format.title}`, text, offset + table.start, 'its package has no name');
      }
      packages.push({
        name: name.value,
        version: stringAt(table, 'version') ?? null,
        span: { start: offset + name.start, end: offset + name.end },
        source: format.readSource(table),
        dev: format.isDev?.(table),
        registry: format.readRegistry?.(table),
        hashes: format.readHashes(table),
        needs: format.readNeeds(table),
      });
    }
  }
  if (!isLockfile) {
    throw notThisFormat(format.title, `[[${tableName}]] table`);
  }
  const owners = indexBy(
    packages.filter(({ source }) => source === 'workspace'),
    ({ needs = [] }) => needs.map(({ key }) => key),
  );
  const entries = packages.map((entry): Entry => {
    const name = format.toKey(entry.name);
    const keys = [name, `${name} ${entry.version ?? ''}`];
    const direct = keys
      .flatMap((key) => owners.get(key) ?? [])
      .map((owner) => directKey(format.toKey(owner.name), name));
    return { ...entry, keys: [...keys, ...direct] };
  });
  const last = entries.at(-1);
  const isCutOff = (last?.source === 'registry' && last.version === null) || format.isCutOff?.(entries);
  return { entries, problems: isCutOff ? [cutOffProblem(text)] : [] };
}

/** Where a package's hashes come after all that matters, the last one lacks them if the file was cut off in it. */
export function lacksLastHashes(text: string, entries: readonly Entry[]): boolean {
  const others = entries.filter(({ source }) => source === 'registry');
  const last = others.pop();
  // An index need not give hashes for its files.
  const lacksFiles = last?.hashes?.length === 0 && !text.includes('url = ', last.span.end);
  return (
    lacksFiles && last === entries.at(-1) && others.length > 0 && others.every(({ hashes }) => hashes?.length)
  );
}

function* parseInParts(text: string, tableName: string): Generator<{ root: SyntaxNode; offset: number }> {
  for (let offset = 0; offset < text.length;) {
    const end = text.indexOf(`\n[[${tableName}]]`, offset + PART_LENGTH) + 1 || text.length;
    yield { root: parseToml(text, { start: offset, end }), offset };
    offset = end;
  }
}
