import { INCLUDED_KIND, kindToRead } from './dependencyFiles';
import { LensError } from '../base/errors';
import { lineFinder } from '../base/span';
import { isolatedContext, type ReadContext } from './readContext';
import type { DependencyFile, Reader } from './dependency';
import { findEcosystem } from '.';
import type { Readers } from './ecosystem';
import { withLineFeeds } from './lines';
import type { FileKind } from './fileFormat';
import { checkBuildFileSize, checkDependencyCount } from './limits';

const loaded = new Map<string, Reader>();

/** Loads the readers of these files' ecosystems, and no others. Call it before reading any of them. */
export async function loadReaders(files: Iterable<string>): Promise<void> {
  // A file with no known name is one that another includes.
  const kinds = [...files].map((file) => kindToRead(file) ?? INCLUDED_KIND);
  for (const name of new Set(kinds.map(({ ecosystem }) => ecosystem))) {
    const readers = await (findEcosystem(name)?.readers ?? loadSbomReaders)();
    Object.entries(readers).forEach(([format, reader]) => loaded.set(format, reader));
  }
}

async function loadSbomReaders(): Promise<Readers> {
  return { 'bom.json': (await import('./sbom/read')).readSbom };
}

/**
 * The dependencies come in the order of the text. Heavy: call it in a worker.
 * @param kind For a file whose name doesn't tell, such as one that another includes.
 */
export function readDependencies(
  path: string,
  saved: string,
  context: ReadContext = isolatedContext(path),
  kind: FileKind | undefined = kindToRead(path),
): DependencyFile {
  const text = withLineFeeds(saved);
  if (!kind) {
    throw new LensError('bad-input', 'Its name does not match any known manifest or lockfile.');
  }
  if (!kind.mayBeEmpty && !kind.incidental && !text.trim()) {
    throw new LensError('bad-input', 'It is empty.');
  }
  if (!kind.incidental && text.includes('\0')) {
    throw new LensError('bad-input', 'It is binary, or UTF-16 without a byte order mark. Save it as UTF-8.');
  }
  const reader = loaded.get(kind.format);
  if (!reader) {
    throw new Error(`The reader of ${kind.format} is not loaded.`);
  }
  if (kind.role === 'manifest') {
    checkBuildFileSize(text);
  }
  const { entries, includes = [], problems = [], ...listing } = reader(text, context);
  if (kind.role === 'manifest') {
    checkDependencyCount(entries.length);
  }
  const lineOf = lineFinder(text);
  const conflict = /^<{7} /m.exec(text);
  if (conflict) {
    throw new LensError('bad-input', `Line ${lineOf(conflict.index)} has a merge conflict.`);
  }
  const dependencies = entries
    .flatMap((entry) => {
      const ecosystem = entry.ecosystem ?? kind.ecosystem;
      // The spread is not first: Node 20 would give each object its own hidden class, which slows all that reads them.
      return ecosystem && entry.name
        ? [{ file: path, line: lineOf(entry.span.start), ...entry, ecosystem }]
        : [];
    })
    .sort((a, b) => a.span.start - b.span.start);
  return {
    ...kind,
    projectName: listing.ownName,
    ...listing,
    dependencies,
    includes: includes.map((include) => ({ ...include, line: lineOf(include.span.start) })),
    problems: problems.map(({ span, ...problem }) => ({
      command: problem.isUnread && kind.role === 'lockfile' ? kind.install : undefined,
      ...problem,
      file: path,
      line: span && lineOf(span.start),
    })),
  };
}
