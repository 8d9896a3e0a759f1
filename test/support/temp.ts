import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The checkout. Tests that run in the extension host are bundled, so their runner names it. */
export const ROOT = process.env.CVE_LENS_TEST_ROOT ?? path.resolve(__dirname, '..', '..');

const made: string[] = [];
process.on('exit', () =>
  made.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 })),
);

/** A folder with these files in it, removed when the process ends. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cve-lens-')));
  made.push(folder);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** The files below a folder that have this text among their bytes. */
export function filesHolding(folder: string, text: string) {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => fs.readFileSync(file).includes(text));
}

/** The text of every file below a folder. */
export function readFolder(folder: string) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
}
