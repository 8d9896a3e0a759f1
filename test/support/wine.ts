import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { program } from './programs';
import { tempFolder } from './temp';

/** Node can't use the streams that it inherits from Linux, so this starts the program with pipes. */
const DRIVER = `
const fs = require('node:fs');
const { file, args, env, ...options } = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const { status, stdout, stderr, error } = require('node:child_process').spawnSync(file, args, {
  ...options,
  env: { ...process.env, ...env },
  encoding: 'utf8',
  timeout: 200_000,
});
fs.writeFileSync(process.argv[2], JSON.stringify({ status, stdout, stderr: error?.message ?? stderr }));
`;

/** Wine lacks this socket option, which `fetch` sets. */
const NO_KEEP_ALIVE = `require('node:net').Socket.prototype.setKeepAlive = function () { return this; };`;

export const SYSTEM32 = 'C:\\windows\\system32';

/** The same place, as a Windows program sees it. */
export function windowsPath(file: string) {
  return `Z:${file.replaceAll('/', '\\')}`;
}

interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Folders to put first on PATH. */
  path?: string[];
  windowsVerbatimArguments?: boolean;
}

/** A fresh Windows, with the Windows build of Node on its PATH. */
export async function startWine() {
  const folder = tempFolder({ 'driver.js': DRIVER, 'preload.js': NO_KEEP_ALIVE });
  const wineEnv = {
    PATH: process.env.PATH,
    HOME: folder,
    LANG: 'C.UTF-8',
    WINEPREFIX: path.join(folder, 'prefix'),
    WINEDEBUG: '-all',
    // Otherwise it offers to download .NET and a browser.
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  const start = (file, ...args) => once(spawn(file, args, { env: wineEnv, stdio: 'ignore' }), 'exit');
  const [wine, nodeFile] = [program('wine'), program('node.exe')];
  const wineserver = path.join(path.dirname(wine), 'wineserver');
  fs.mkdirSync(wineEnv.WINEPREFIX);
  // It stays between two commands, which saves seconds for each.
  await start(wineserver, '--persistent=60');
  await start(wine, 'winecfg', '-v', 'win10');
  const NODE_OPTIONS = `--require ${JSON.stringify(windowsPath(path.join(folder, 'preload.js')))}`;
  let runs = 0;

  async function run(file: string, args: string[], { cwd, env, path: first = [], ...more }: RunOptions = {}) {
    const job = path.join(folder, `${++runs}.json`);
    const PATH = [...[...first, path.dirname(nodeFile)].map(windowsPath), SYSTEM32].join(';');
    const options = { ...more, cwd: windowsPath(cwd ?? folder), env: { ...env, PATH, NODE_OPTIONS } };
    fs.writeFileSync(job, JSON.stringify({ file, args, ...options }));
    await start(wine, nodeFile, windowsPath(path.join(folder, 'driver.js')), windowsPath(job));
    return JSON.parse(fs.readFileSync(job, 'utf8'));
  }

  return {
    run,
    node: (args: string[], options?: RunOptions) => run(windowsPath(nodeFile), args, options),
    /** A program of Wine's own, as a file that a test can copy. */
    systemFile: (name: string) => path.join(wineEnv.WINEPREFIX, 'drive_c', 'windows', 'system32', name),
    async close() {
      await promisify(execFile)(wineserver, ['--kill'], { env: wineEnv }).catch(() => undefined);
      await start(wineserver, '--wait');
    },
  };
}
