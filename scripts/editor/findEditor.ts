import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isFile, succeeds, which } from '../lib/processes';

const VERSION = '4.114.0';
const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'cve-lens');

/** How to start an editor. `args` go before any others. */
export interface Editor {
  kind: 'desktop' | 'code-server';
  command: string;
  args: string[];
  /** The folder of its built-in extensions, where that is known. */
  builtInFolder?: string;
}

/** An editor from PATH; else code-server through micromamba; else a download of VS Code. */
export async function findEditor(): Promise<Editor> {
  const editor =
    desktopOnPath() ?? codeServerOnPath() ?? (await cachedCodeServer()) ?? (await downloadedDesktop());
  if (!editor) {
    throw new Error(
      'No editor could be found or installed. Put `code` (VS Code, which needs a display or xvfb-run), ' +
        '`code-server` or `micromamba` on PATH.',
    );
  }
  return editor;
}

function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

function desktop(command: string): Editor {
  // Electron refuses to run as root with its sandbox, and a downloaded copy lacks the sandbox's setuid helper.
  const noSandbox = process.getuid?.() === 0 || (process.platform === 'linux' && command.startsWith(CACHE));
  return { kind: 'desktop', command, args: noSandbox ? ['--no-sandbox'] : [] };
}

/** `code` is a launcher that returns at once, so the application behind it is started instead. */
function desktopOnPath(): Editor | undefined {
  const launcher = which('code');
  if (!launcher || !hasDisplay()) {
    return undefined;
  }
  const bin = path.dirname(fs.realpathSync(launcher));
  const applications = {
    darwin: ['../../../MacOS/Code', '../../../MacOS/Electron'],
    win32: ['../Code.exe'],
  }[process.platform] ?? [
    '../code',
    '/snap/code/current/usr/share/code/code',
    '/opt/visual-studio-code/code',
  ];
  const application = applications.map((file) => path.resolve(bin, file)).find(isFile);
  return application && desktop(application);
}

/** conda's own launcher splits arguments at spaces and takes the first `node` on PATH. */
function condaCodeServer(prefix: string): Editor | undefined {
  const node = path.join(prefix, 'bin', 'node');
  const entry = path.join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js');
  const builtInFolder = path.join(prefix, 'share', 'code-server', 'lib', 'vscode', 'extensions');
  return isFile(node) && isFile(entry)
    ? { kind: 'code-server', command: node, args: [entry], builtInFolder }
    : undefined;
}

function codeServerOnPath(): Editor | undefined {
  const command = which('code-server');
  if (!command) {
    return undefined;
  }
  const prefix = path.resolve(fs.realpathSync(command), '..', '..');
  return condaCodeServer(prefix) ?? { kind: 'code-server', command, args: [] };
}

async function cachedCodeServer(): Promise<Editor | undefined> {
  const prefix = path.join(CACHE, `code-server-${VERSION}`);
  // micromamba writes the history last, so an interrupted install is made again.
  const history = path.join(prefix, 'conda-meta', 'history');
  const isInstalled = () => isFile(history) && fs.readFileSync(history, 'utf8').includes('code-server');
  const micromamba = which('micromamba');
  if (!isInstalled() && micromamba) {
    console.error(`Installing code-server ${VERSION} into ${prefix}`);
    fs.rmSync(prefix, { recursive: true, force: true });
    await succeeds(micromamba, [
      'create',
      '-qy',
      '-p',
      prefix,
      '-c',
      'conda-forge',
      `code-server=${VERSION}`,
    ]);
  }
  return isInstalled() ? condaCodeServer(prefix) : undefined;
}

async function downloadedDesktop(): Promise<Editor | undefined> {
  if (!hasDisplay()) {
    return undefined;
  }
  try {
    const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
    return desktop(await downloadAndUnzipVSCode({ version: VERSION.replace(/^4/, '1'), cachePath: CACHE }));
  } catch (error) {
    console.error(`VS Code could not be downloaded: ${error}`);
    return undefined;
  }
}
