import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../lib/processes';

/** No welcome pages, and none of the editor's own requests to the network. */
const BASE_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.settings.enableNaturalLanguageSearch': false,
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

/** Variables that would bring in the user's own service, data, editor window or code-server login. */
const NOT_INHERITED = /^(CVE_LENS_|VSCODE_|CODE_SERVER_|ELECTRON_RUN_AS_NODE$|(HASHED_)?PASSWORD$|PORT$)/;

export interface ProfileOptions {
  /** The folder to open. With neither this nor `folders`, the window is empty. */
  folder?: string;
  /** The roots of a multi-root workspace. */
  folders?: string[];
  env?: Record<string, string>;
  /** User settings. */
  settings?: Record<string, unknown>;
  /** False opens the window in Restricted Mode. */
  trust?: boolean;
  /** The built-in extensions to load, by the names of their folders. By default, all. */
  builtIn?: string[];
}

export type Profile = ReturnType<typeof createProfile>;

/** Everything that one editor stores, in a temporary folder. */
export function createProfile({ folder, folders, env, settings, trust = true, builtIn }: ProfileOptions) {
  const { folder: root, remove } = scratchFolder();
  const userData = path.join(root, 'data');
  const extensions = path.join(root, 'extensions');
  const settingsFile = path.join(userData, 'User', 'settings.json');
  fs.mkdirSync(path.dirname(settingsFile), { recursive: true });
  fs.writeFileSync(settingsFile, JSON.stringify({ ...BASE_SETTINGS, ...settings }, null, 2));

  const workspace = folders && path.join(root, 'project.code-workspace');
  if (workspace) {
    fs.writeFileSync(workspace, JSON.stringify({ folders: folders.map((f) => ({ path: path.resolve(f) })) }));
  }

  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return {
    root,
    extensions,
    settingsFile,
    folder: folder && path.resolve(folder),
    workspace,
    builtIn,
    args: [
      `--user-data-dir=${userData}`,
      `--extensions-dir=${extensions}`,
      '--disable-telemetry',
      ...(trust ? ['--disable-workspace-trust'] : []),
    ],
    // Without VSCODE_CLI, the editor takes its PATH from a login shell.
    env: {
      ...Object.fromEntries(inherited),
      VSCODE_CLI: '1',
      CVE_LENS_HOME: path.join(root, 'home'),
      ...env,
    },
    remove,
  };
}
