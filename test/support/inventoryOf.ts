import path from 'node:path';
import { isDependencyFile } from '../../src/ecosystems/dependencyFiles';
import { describeProblem } from '../../src/model/problems';
import { isIncidentalFile } from '../../src/inventory/incidental';
import { InventoryReader } from '../../src/inventory/inventory';
import { ParsedFiles } from '../../src/inventory/parsedFiles';
import { LensError } from '../../src/base/errors';
import { tempFolder } from './temp';

/** Writes these files to a folder and reads them. The home folder is empty unless one is given. */
export async function inventoryOf(files: Record<string, string | Uint8Array>, home = tempFolder()) {
  const root = tempFolder(files);
  const reader = new InventoryReader([root], { home });
  const paths = Object.keys(files).map((name) => path.join(root, name));
  const read = () =>
    reader.read(paths.filter((file) => isDependencyFile(file, false) || isIncidentalFile(file)));
  const inventory = await read();
  const inFile = (name: string) => (each: { file?: string }) => each.file === path.join(root, name);
  return {
    ...inventory,
    root,
    reader,
    read,
    packagesIn: (name: string) => inventory.packages.filter(inFile(name)),
    /** Each package as "line name version", and "dev" if it is only for development. */
    rows: (name: string) =>
      inventory.packages
        .filter(inFile(name))
        .map((each) => `${each.line} ${each.name} ${each.version ?? '?'}${each.dev ? ' dev' : ''}`),
    codes: (name: string) => inventory.problems.filter(inFile(name)).map(({ code }) => code),
    messages: (name: string) => inventory.problems.filter(inFile(name)).map(describeProblem).join('\n'),
    statusOf: (name: string) => inventory.files.find(inFile(name))?.status,
    /** Where a package's version is declared: the file, then its line up to the end of the version. */
    declarationOf(name: string, packageName: string) {
      const file = new ParsedFiles([root], { home }).read(path.join(root, name));
      if (file instanceof LensError) {
        throw file;
      }
      const { requirement } = file.content.dependencies.find((each) => each.name === packageName) ?? {};
      if (!requirement) {
        return undefined;
      }
      const owner = path.relative(root, requirement.file ?? file.file).replaceAll('\\', '/');
      return `${owner}: ${String(files[owner]).slice(0, requirement.end).split('\n').at(-1)?.trim()}`;
    },
  };
}

/** The files as Windows programs save them. */
export function savedAs(encoding: 'utf8' | 'utf16le', files: Record<string, string>) {
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [
      name,
      Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, encoding),
    ]),
  );
}
