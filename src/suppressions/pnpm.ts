import path from 'node:path';
import { parseJson } from '../syntax/json';
import { parseYaml } from '../syntax/yaml';
import { parseFile, readHead } from './ignoreFiles';
import coerce from 'semver/functions/coerce';
import gte from 'semver/functions/gte';
import { itemsAt, nodeAt, stringAt, type SyntaxNode } from '../syntax/tree';

/** A pnpm project's files, where they exist. */
interface PnpmProject {
  readonly manifest: SyntaxNode | undefined;
  readonly workspace: SyntaxNode | undefined;
  /** The start of its text. */
  readonly lockfile: string;
}

/** Where a project's version of pnpm looks for the advisories to ignore. */
export interface PnpmSettings {
  readonly format: 'pnpmManifest' | 'pnpmWorkspace';
  /** The keys of the lists that it reads. A new entry goes into the first. */
  readonly lists: readonly [string, ...string[]];
  /** Whether `packageManager` names the version. */
  readonly isPinned: boolean;
}

/** The first version of pnpm with each behavior. */
const SINCE = {
  ignoreGhsas: '9.10.0',
  workspaceSettings: '10.5.0',
  /** It reads neither `package.json` nor `ignoreCves`. */
  workspaceOnly: '11.0.0',
  auditIgnore: '11.16.0',
};

function pnpmSettings({ manifest, workspace, lockfile }: PnpmProject): PnpmSettings {
  const pinned = coerce(/^pnpm@(.*)/.exec(stringAt(manifest, 'packageManager') ?? '')?.[1])?.version;
  const version = pinned ?? lowestVersion(workspace, lockfile);
  const has = (feature: keyof typeof SINCE): boolean => gte(version, SINCE[feature]);
  const isPinned = pinned !== undefined;

  if (has('workspaceOnly')) {
    // `audit.ignore` replaces the older list, so starting it would switch off that list's entries.
    const keepsOlderList =
      !nodeAt(workspace, 'audit', 'ignore') && itemsAt(workspace, 'auditConfig', 'ignoreGhsas').length > 0;
    const list = has('auditIgnore') && !keepsOlderList ? 'ignore' : 'ignoreGhsas';
    return { format: 'pnpmWorkspace', lists: [list], isPinned };
  }
  // The workspace file's `auditConfig` replaces the manifest's in the same way.
  const usesWorkspace =
    has('workspaceSettings') &&
    workspace !== undefined &&
    (nodeAt(workspace, 'auditConfig') !== undefined || !nodeAt(manifest, 'pnpm', 'auditConfig'));
  return {
    format: usesWorkspace ? 'pnpmWorkspace' : 'pnpmManifest',
    lists: has('ignoreGhsas') ? ['ignoreGhsas', 'ignoreCves'] : ['ignoreCves'],
    isPinned,
  };
}

/** Every pnpm since 9 writes lockfile version 9, so the workspace file may tell more. */
function lowestVersion(workspace: SyntaxNode | undefined, lockfile: string): string {
  if (nodeAt(workspace, 'audit')) {
    return SINCE.auditIgnore;
  }
  if (workspace && (nodeAt(workspace, 'auditConfig') ?? !nodeAt(workspace, 'packages'))) {
    return SINCE.workspaceSettings;
  }
  return /^lockfileVersion: *['"]?[1-8]\b/m.test(lockfile) ? '8.0.0' : SINCE.ignoreGhsas;
}

/** The settings of the pnpm project in a folder. Fails with a `LensError` if one of its files is broken. */
export async function readPnpmSettings(folder: string): Promise<PnpmSettings> {
  return pnpmSettings({
    manifest: await parseFile(path.join(folder, 'package.json'), (text) =>
      text ? parseJson(text) : undefined,
    ),
    workspace: await parseFile(path.join(folder, 'pnpm-workspace.yaml'), (text) => parseYaml(text ?? '')[0]),
    lockfile: await readHead(path.join(folder, 'pnpm-lock.yaml')),
  });
}
