import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { inSlices } from '../../base/slices';

// Git's index file, versions 2 to 4: https://git-scm.com/docs/index-format

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const EXTENDED_FLAG = 0x4000;

/** The paths that a working tree tracks, from its root. Empty if it has no readable index. */
export async function readTrackedFiles(root: string): Promise<Set<string>> {
  const tracked = new Set<string>();
  try {
    const gitFolder = await follow(path.join(root, '.git'), path.join(root, '.git'));
    const commonFolder = await follow(gitFolder, path.join(gitFolder, 'commondir'));
    const config = await readFile(path.join(commonFolder, 'config'), 'utf8');
    const hashBytes = /objectformat\s*=\s*sha256/i.test(config) ? 32 : 20;
    // A split index keeps most of its entries in a second file.
    const names = (await readdir(gitFolder)).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
    for (const name of names) {
      for await (const file of inSlices(pathsIn(await readFile(path.join(gitFolder, name)), hashBytes))) {
        tracked.add(file);
      }
    }
  } catch {
    // The ignore patterns then decide alone, as they do outside a repository.
  }
  return tracked;
}

/** A linked working tree or a submodule has a file that names the real folder. */
async function follow(folder: string, pointer: string): Promise<string> {
  const target = await readFile(pointer, 'utf8').catch(() => undefined);
  return target ? path.resolve(path.dirname(pointer), target.replace(/^gitdir:/, '').trim()) : folder;
}

function* pathsIn(index: Buffer, hashBytes: number): Generator<string> {
  const isCompressed = index.readUInt32BE(4) === 4;
  let name: Buffer = Buffer.alloc(0);
  let start = HEADER_BYTES;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = start + STAT_BYTES + hashBytes;
    const nameAt = flagsAt + (index.readUInt16BE(flagsAt) & EXTENDED_FLAG ? 4 : 2);
    // Version 4 stores how many bytes to drop from the previous name, and then the new ending.
    const [dropped, textAt] = isCompressed ? readVarint(index, nameAt) : [name.length, nameAt];
    const end = index.indexOf(0, textAt);
    if (end < 0) {
      return;
    }
    name = Buffer.concat([name.subarray(0, name.length - dropped), index.subarray(textAt, end)]);
    yield name.toString();
    // The earlier versions pad each entry to a multiple of 8 bytes.
    start = isCompressed ? end + 1 : start + Math.ceil((end + 1 - start) / 8) * 8;
  }
}

function readVarint(bytes: Buffer, start: number): [value: number, end: number] {
  let [value, at] = [-1, start];
  do {
    value = (value + 1) * 0x80 + (bytes.readUInt8(at) & 0x7f);
  } while (bytes.readUInt8(at++) & 0x80);
  return [value, at];
}
