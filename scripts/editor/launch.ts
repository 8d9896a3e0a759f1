import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { startGroup } from '../lib/processes';
import type { Editor } from './findEditor';
import type { Profile } from './profile';

export function desktopArgs(editor: Editor, profile: Profile): string[] {
  return [
    ...editor.args,
    ...profile.args,
    '--new-window',
    '--skip-welcome',
    '--skip-release-notes',
    '--disable-updates',
    // A temporary profile must not leave secrets in the user's keychain.
    '--use-inmemory-secretstorage',
    ...[profile.workspace ?? profile.folder].filter((target) => target !== undefined),
  ];
}

export function codeServerArgs(editor: Editor, profile: Profile): string[] {
  return [...editor.args, ...profile.args, `--config=${path.join(profile.root, 'code-server.yaml')}`];
}

/** Links the built-in extensions that the profile keeps into a folder of their own. */
function builtInArgs({ builtInFolder }: Editor, { root, builtIn }: Profile): string[] {
  if (!builtInFolder || !builtIn) {
    return [];
  }
  const folder = path.join(root, 'built-in');
  fs.mkdirSync(folder);
  builtIn.forEach((name) =>
    fs.symlinkSync(path.join(builtInFolder, name), path.join(folder, name), 'junction'),
  );
  return [`--builtin-extensions-dir=${folder}`];
}

/** Starts code-server on loopback. `url` opens the profile's folder. Only tests go without a password. */
export async function startCodeServer(editor: Editor, profile: Profile, password?: string) {
  const args = [
    ...codeServerArgs(editor, profile),
    ...builtInArgs(editor, profile),
    `--auth=${password ? 'password' : 'none'}`,
    '--bind-addr=127.0.0.1:0',
    '--disable-update-check',
    '--disable-proxy',
  ];
  const env = {
    ...profile.env,
    EXTENSIONS_GALLERY: '{}',
    PASSWORD: password,
    // Its sockets go here, and so are removed with the profile.
    XDG_RUNTIME_DIR: profile.root,
  };
  const server = startGroup(editor.command, args, { env });
  try {
    const url = new URL(await server.printed(/listening on (http:\S+)\s/));
    const [key, target] = profile.workspace ? ['workspace', profile.workspace] : ['folder', profile.folder];
    url.search = target ? `${key}=${encodeURIComponent(target)}` : 'ew=true';
    return { ...server, url };
  } catch (error) {
    server.stop();
    throw error;
  }
}

/** A file of this machine, as the workbench at `server` names it. */
export function remoteUri(server: URL, file: string): string {
  return `vscode-remote://${server.host}${pathToFileURL(file).pathname}`;
}
