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

/** Starts code-server on loopback. `url` opens the profile's folder. Only tests go without a password. */
export async function startCodeServer(editor: Editor, profile: Profile, password?: string) {
  const args = [
    ...codeServerArgs(editor, profile),
    `--auth=${password ? 'password' : 'none'}`,
    '--bind-addr=127.0.0.1:0',
    '--disable-update-check',
    '--disable-proxy',
  ];
  // Its sockets go to XDG_RUNTIME_DIR, and so are removed with the profile.
  const env = { ...profile.env, EXTENSIONS_GALLERY: '{}', PASSWORD: password, XDG_RUNTIME_DIR: profile.root };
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
