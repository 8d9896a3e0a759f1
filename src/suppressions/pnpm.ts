import path from 'node:path';
import { pnpmSettings, type PnpmSettings } from './pnpmSettings';
import { parseJson } from '../syntax/json';
import { parseYaml } from '../syntax/yaml';
import { parseFile, readHead } from './ignoreFiles';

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
