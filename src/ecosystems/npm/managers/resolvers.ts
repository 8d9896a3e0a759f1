import type { ScratchCopy } from '../../../workspace/runner/scratchCopy';
import { ToolError } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { lockfileRun, type Resolver, type ToolRun } from '../../resolver';

const LOCAL_PATHS = {
  in: ['package.json', 'pnpm-workspace.yaml', '.yarnrc.yml', '.yarnrc'],
  pattern: String.raw`(?:\b(?:file|link|portal):|(?:yarnPath|yarn-path|path|pnpmfile):? +"?|["' ](?=\.\./))([^"'\s]+)`,
};

const toolFiles = (below: string[], above: string[] = []): ToolFiles => ({
  below: ['package.json', '.npmrc', ...below],
  above,
  home: ['.npmrc', '.yarnrc', '.yarnrc.yml'],
  references: LOCAL_PATHS,
});

const NPM_LOCKFILES = ['npm-shrinkwrap.json', 'package-lock.json'];

export const NPM_FILES = toolFiles(NPM_LOCKFILES);
export const NPM_LOCK_FLAGS = [
  '--package-lock-only',
  '--package-lock',
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
];

export const resolveWithNpm: Resolver = (target) =>
  lockfileRun(
    target,
    'npm',
    NPM_FILES,
    { program: 'npm', args: ['install', ...NPM_LOCK_FLAGS] },
    ...NPM_LOCKFILES,
  );

export const PNPM_FILES = toolFiles([
  'pnpm-lock.yaml',
  'pnpm-workspace.yaml',
  '.pnpmfile.{cjs,mjs}',
  '*.patch',
]);
export const PNPM_LOCK_FLAGS = ['--lockfile-only', '--ignore-scripts', '--config.lockfile=true'];

export const resolveWithPnpm: Resolver = (target) => {
  const args = ['install', '--no-frozen-lockfile', ...PNPM_LOCK_FLAGS];
  return lockfileRun(target, 'pnpm', PNPM_FILES, { program: 'pnpm', args }, 'pnpm-lock.yaml');
};

export const YARN_FILES = toolFiles(
  ['yarn.lock', '.yarn/{patches,plugins,releases}/**'],
  ['.yarnrc', '.yarnrc.yml', '.npmrc'],
);

export const YARN_CLASSIC_FLAGS = ['--ignore-scripts', '--ignore-engines', '--non-interactive'];
export const YARN_BERRY_ENV = {
  YARN_ENABLE_SCRIPTS: '0',
  YARN_ENABLE_IMMUTABLE_INSTALLS: '0',
  YARN_ENABLE_TELEMETRY: '0',
};
const YARN_VERSION = { program: 'yarn', args: ['--version'] };

export const resolveWithYarnClassic: Resolver = (target) => {
  const args = ['install', ...YARN_CLASSIC_FLAGS];
  return withYarn('1', lockfileRun(target, 'Yarn', YARN_FILES, { program: 'yarn', args }, 'yarn.lock'));
};

export const resolveWithYarnBerry: Resolver = (target) => {
  const command = { program: 'yarn', args: ['install', '--mode=update-lockfile'], env: YARN_BERRY_ENV };
  return withYarn('2 or later', lockfileRun(target, 'Yarn', YARN_FILES, command, 'yarn.lock'));
};

function withYarn(wanted: '1' | '2 or later', run: ToolRun): ToolRun {
  return {
    ...run,
    commands: [YARN_VERSION, ...run.commands],
    async run(copy: ScratchCopy) {
      await requireYarn(copy, wanted);
      return run.run(copy);
    },
  };
}

/** Yarn 1 takes the flags of the later versions, ignores them, and runs every script. */
export async function requireYarn(
  copy: ScratchCopy,
  wanted: '1' | '2 or later',
  folder?: string,
): Promise<void> {
  const version = (await copy.run({ ...YARN_VERSION, folder })).stdout.trim();
  if (version.startsWith('1.') !== (wanted === '1')) {
    throw new ToolError('missing', `The project needs Yarn ${wanted}, and ${version} is installed.`);
  }
}
