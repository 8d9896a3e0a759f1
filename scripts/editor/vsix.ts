import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { isFile } from '../lib/processes';
import { ROOT, findFiles } from '../lib/project';
import type { Editor } from './findEditor';
import { codeServerArgs } from './launch';
import { createProfile, type Profile } from './profile';

const run = promisify(execFile);
const PACKAGES = path.join(ROOT, 'out', 'vsix');

/** Names the current build, so that it is packaged and installed once however many editors start. */
function buildHash(editor: Editor): string {
  const files = [
    ...['package.json', '.vscodeignore', 'README.md'].map((name) => path.join(ROOT, name)),
    ...['dist', 'media'].flatMap((folder) => findFiles(folder, '', [])),
  ];
  const hash = createHash('sha256').update(editor.command);
  for (const file of files.filter(isFile)) {
    hash.update(file).update(fs.readFileSync(file));
  }
  return hash.digest('hex').slice(0, 16);
}

async function installVsix(editor: Editor, profile: Profile, vsix: string): Promise<void> {
  const install = `--install-extension=${vsix}`;
  if (editor.kind === 'code-server') {
    const env = { ...profile.env, EXTENSIONS_GALLERY: '{}' };
    await run(editor.command, [...codeServerArgs(editor, profile), install], { env });
    return;
  }
  const { resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  // On Windows the launcher is a batch file, which needs a shell and so quotes.
  const shell = process.platform === 'win32';
  const [cli, ...args] = [
    resolveCliPathFromVSCodeExecutablePath(editor.command),
    ...editor.args,
    ...profile.args,
    install,
  ].map((word) => (shell ? `"${word}"` : word));
  await run(cli, args, { env: profile.env, shell });
}

/** An extensions folder into which the editor has installed the VSIX of what is in dist/ now. */
export async function installedExtensions(editor: Editor): Promise<string> {
  const folder = path.join(PACKAGES, buildHash(editor));
  const extensions = path.join(folder, 'extensions');
  if (!fs.existsSync(extensions)) {
    fs.rmSync(PACKAGES, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    const vsix = path.join(folder, 'cve-lens.vsix');
    const profile = createProfile({});
    await run(process.execPath, [path.join(ROOT, 'scripts', 'package.js'), vsix]);
    await installVsix(editor, profile, vsix);
    fs.cpSync(profile.extensions, `${extensions}.part`, { recursive: true });
    fs.renameSync(`${extensions}.part`, extensions);
    profile.remove();
  }
  return extensions;
}

export async function addExtension(editor: Editor, profile: Profile): Promise<void> {
  fs.cpSync(await installedExtensions(editor), profile.extensions, { recursive: true });
}
