import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { strToU8, zipSync } from 'fflate';
import { mapValues } from 'es-toolkit';
import { listen } from '../loopback';
import { program, type ProgramName } from '../programs';
import { tempFolder } from '../temp';

export interface Release {
  /** Names, and ranges in the ecosystem's own syntax. */
  dependencies?: Record<string, string>;
  /** Deprecated, yanked or retracted, as the ecosystem has it. */
  withdrawn?: boolean;
  /** An ISO time. The default is long ago. */
  published?: string;
  /** More members of its manifest, where that is JSON. */
  manifest?: Record<string, unknown>;
  /** More files in its archive. */
  files?: Record<string, string>;
}

/** By `name@version`, oldest first. */
export type Releases = Record<string, Release>;

export interface Published extends Release {
  name: string;
  version: string;
  dependencies: Record<string, string>;
  published: string;
}

type Files = Record<string, string | Uint8Array>;

export interface RegistryKind {
  programs: ProgramName[];
  /** The files that the registry serves for one package. */
  serve(name: string, releases: Published[], url: string): Files;
  /** Runs after the files are written. */
  index?(folder: string, releases: Published[]): void;
  /** What points the tool at the registry. */
  settings(place: { url: string; folder: string; home: string }): {
    env?: Record<string, string>;
    home?: Files;
  };
  /** Paths in the home folder where the tool remembers which versions exist. */
  caches?: string[];
}

/** Nothing listens here, so a tool that ignored its settings would still reach no outside host. */
const NO_PROXY_SERVER = 'http://127.0.0.1:1';

export type Registry = Awaited<ReturnType<typeof startRegistry>>;

/** A registry on loopback, and an environment with an empty home folder in which the real tool uses only it. */
export async function startRegistry(kind: RegistryKind, releases: Releases) {
  const [folder, home, bin] = [tempFolder(), tempFolder(), tempFolder()];
  const server = await listen((request, response) => {
    const file = path.join(folder, decodeURIComponent(new URL(request.url, 'http://localhost').pathname));
    const found = [file, path.join(file, 'index.json'), path.join(file, 'index.html')].find(
      (each) => fs.existsSync(each) && fs.statSync(each).isFile(),
    );
    const type = { '.json': 'application/json', '.html': 'text/html' }[path.extname(found ?? '')];
    response.writeHead(found ? 200 : 404, { 'content-type': type ?? 'application/octet-stream' });
    response.end(found && fs.readFileSync(found));
  });
  const settings = kind.settings({ url: server.url, folder, home });
  writeAll(home, settings.home ?? {});
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  const toolFolders = kind.programs.map((name) => path.dirname(program(name)));
  const env = {
    HOME: home,
    PATH: [bin, ...toolFolders, path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    LANG: 'C.UTF-8',
    http_proxy: NO_PROXY_SERVER,
    https_proxy: NO_PROXY_SERVER,
    no_proxy: '127.0.0.1',
    ...settings.env,
  };
  const all: Releases = {};

  /** Adds releases, as after a project was locked. */
  function publish(more: Releases) {
    const list = Object.entries(Object.assign(all, more)).map(([id, release]) => ({
      name: id.slice(0, id.lastIndexOf('@')),
      version: id.slice(id.lastIndexOf('@') + 1),
      dependencies: {},
      published: '2020-01-01T00:00:00.000Z',
      ...release,
    }));
    for (const name of new Set(list.map((each) => each.name))) {
      writeAll(
        folder,
        kind.serve(
          name,
          list.filter((each) => each.name === name),
          server.url,
        ),
      );
    }
    kind.index?.(folder, list);
    kind.caches?.forEach((cache) => fs.rmSync(path.join(home, cache), { recursive: true, force: true }));
  }

  /** Runs the real tool, and gives what it printed. */
  async function run(cwd: string, command: string, ...args: string[]) {
    const { stdout } = await promisify(execFile)(command, args, { cwd, env }).catch(({ message, stdout }) => {
      throw new Error(message + stdout);
    });
    return stdout;
  }

  publish(releases);
  return { url: server.url, folder, home, env, publish, run, close: server.close };
}

export function writeAll(folder: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/** The same files always give the same bytes, so that a lockfile's hashes hold. */
export const zip = (files: Record<string, string>) =>
  zipSync(
    mapValues(files, (text) => strToU8(text)),
    { mtime: '2020-01-01' },
  );

const tarballs = new Map<string, Buffer>();

export function tarball(files: Record<string, string>) {
  const key = JSON.stringify(files);
  if (!tarballs.has(key)) {
    tarballs.set(key, execFileSync('tar', ['-czf', '-', ...Object.keys(files)], { cwd: tempFolder(files) }));
  }
  return tarballs.get(key);
}

export const inFolder = (folder: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
