#!/usr/bin/env node
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

// Compiling takes longer than a small check does, so each command keeps its bytecode for the next run.
// Node's own compile cache needs Node 22. The cache is code, so it lies beside the program and never in the
// data folder, which a CI job may restore from elsewhere. Where that folder is read-only, there is no cache.

/** What `main.ts` exports. */
interface Program {
  readonly exports: { readonly commandNames?: readonly string[] };
}

const CHECKSUM_BYTES = 4;

const folder = path.join(__dirname, 'cli-chunks');
const programFile = path.join(folder, 'main.js');
const source = fs.readFileSync(programFile);
const command = process.argv.slice(2).find((word) => /^[a-z]+$/.test(word)) ?? '';
const cacheFile = path.join(folder, `${command}.cache`);

/** V8 compares only the source's length, and crashes on damaged bytecode. */
function checksum(bytecode: Buffer): number {
  return crc32(bytecode, crc32(source, crc32(process.version + process.arch)));
}

function readCache(): Buffer | undefined {
  try {
    const stored = fs.readFileSync(cacheFile);
    const bytecode = stored.subarray(0, -CHECKSUM_BYTES);
    return stored.readUInt32LE(bytecode.length) === checksum(bytecode) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(script: Script): void {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    const bytecode = script.createCachedData();
    const ending = Buffer.alloc(CHECKSUM_BYTES);
    ending.writeUInt32LE(checksum(bytecode));
    // A file that another process reads half written fails its checksum.
    fs.writeFileSync(cacheFile, Buffer.concat([bytecode, ending]), { mode: 0o644 });
  } catch {
    // The next run compiles the program again.
  }
}

const script = new Script(`(function (module, require, __filename) {${source.toString()}\n})`, {
  filename: programFile,
  cachedData: readCache(),
});
const program: Program = { exports: {} };
const load: unknown = script.runInThisContext();
if (typeof load === 'function') {
  Reflect.apply(load, undefined, [program, createRequire(programFile), programFile]);
}

const isAskingForHelp = process.argv.some((word) => word === '--help' || word === '-h');
if (
  script.cachedDataRejected !== false &&
  program.exports.commandNames?.includes(command) &&
  !isAskingForHelp
) {
  // At the end, the bytecode has every function that the command called.
  process.once('exit', () => writeCache(script));
}
