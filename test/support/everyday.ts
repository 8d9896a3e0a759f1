import path from 'node:path';
import { mapKeys } from 'es-toolkit';
import { advisoryFolder, osvRecord } from './advisories';
import { bulkRecords, gzippedBulk } from './bulk';
import { IDS } from './feedServer';
import { npmLockfile } from './scans';
import { readFolder, tempFolder } from './temp';

export const PROJECT_NAME = 'café shop';

const MANIFEST = `${JSON.stringify({ name: 'shop', dependencies: { dash: '1.0.0', calm: '1.0.0' } }, null, 2)}\n`;

const PROJECT = {
  'web app/package.json': MANIFEST,
  'web app/package-lock.json': npmLockfile(MANIFEST, { dash: ['1.0.0'], calm: ['1.0.0'] }),
  'web app/src/index.js': "// The entry point.\nrequire('dash');\n",
  'api/requirements.txt': '# Réseau\n-r ../common/base.txt\n',
  'common/base.txt': '# Shared\nsnake==2.0.0\n',
  'web app/osv-scanner.toml': '# Accepted risks\n',
};

const ADVISORIES = {
  npm: [
    osvRecord('GHSA-2222-3333-4444', 'npm', 'dash', 'introduced 0, fixed 1.0.5', {
      aliases: [IDS.exploited],
    }),
    osvRecord('GHSA-5555-6666-7777', 'npm', 'calm', 'introduced 0', { aliases: [IDS.unlikely] }),
  ],
  PyPI: [
    osvRecord('GHSA-8888-9999-cccc', 'PyPI', 'snake', 'introduced 0, fixed 2.0.1', { aliases: [IDS.likely] }),
  ],
};

/** A folder with a space and an accent in its name, and these files with CRLF line ends. */
export function crlfProject(files: Record<string, string>) {
  const entries = Object.entries(files).map(([name, text]) => [
    `${PROJECT_NAME}/${name}`,
    text.replaceAll('\n', '\r\n'),
  ]);
  return path.join(tempFolder(Object.fromEntries(entries)), PROJECT_NAME);
}

export type RunCli = (
  args: string[],
  options: { cwd: string; home: string },
) => Promise<{ status: number; stdout: string; stderr: string }>;

/**
 * Runs each everyday command once, and gives the results and the project's files afterwards.
 * @param spell Gives a path as the command line's operating system writes it.
 */
export async function runEverydayCommands(run: RunCli, spell = (file: string) => file) {
  const [cwd, home] = [crlfProject(PROJECT), path.join(tempFolder(), 'données locales')];
  const bulkFile = () => spell(gzippedBulk(bulkRecords(3)));
  const commands = {
    'sync --advisories': ['sync', '--advisories', '--from', spell(advisoryFolder(ADVISORIES))],
    packages: ['packages', '--json'],
    check: ['check', '--json'],
    'check of an absolute path': ['check', spell(path.join(cwd, 'web app')), '--json'],
    'check --exclude': ['check', '--exclude', 'web app/**', '--json'],
    'check --format sarif': ['check', '--format', 'sarif'],
    sbom: ['sbom', '--vex'],
    affected: ['affected', IDS.exploited, '--json'],
    ignore: ['ignore', IDS.unlikely, '--reason', 'Déjà vu', '--until', '2099-01-01'],
    'check after ignore': ['check', '--json'],
    'fix --write': ['fix', '--write', '--json'],
    sync: ['sync', '--from', bulkFile()],
    // Windows can't replace or remove a file that is open.
    'sync again': ['sync', '--from', bulkFile()],
    search: ['search', 'flaw', '--json'],
  };
  const results = {};
  for (const [name, args] of Object.entries(commands)) {
    results[name] = await run(args, { cwd, home });
  }
  const files = mapKeys(readFolder(cwd), (_, name) => name.replaceAll(path.sep, '/'));
  return { results, files };
}

export function parseLines(output: string) {
  return output.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}
