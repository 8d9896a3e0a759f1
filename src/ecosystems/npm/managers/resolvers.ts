import { type ScratchCopy, ToolError } from '../../../workspace/runner/scratchCopy';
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

export const resolveWithNpm: Resolver = (target) => {
  const args = [
    'install',
    '--package-lock-only',
    '--package-lock',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
  ];
  return lockfileRun(target, 'npm', toolFiles(NPM_LOCKFILES), { program: 'npm', args }, ...NPM_LOCKFILES);
};

export const resolveWithPnpm: Resolver = (target) => {
  const files = toolFiles(['pnpm-lock.yaml', 'pnpm-workspace.yaml', '.pnpmfile.{cjs,mjs}', '*.patch']);
  const args = [
    'install',
    '--lockfile-only',
    '--no-frozen-lockfile',
    '--ignore-scripts',
    '--config.lockfile=true',
  ];
  return lockfileRun(target, 'pnpm', files, { program: 'pnpm', args }, 'pnpm-lock.yaml');
};

const YARN_FILES = toolFiles(
  ['yarn.lock', '.yarn/{patches,plugins,releases}/**'],
  ['.yarnrc', '.yarnrc.yml', '.npmrc'],
);

export const resolveWithYarnClassic: Resolver = (target) => {
  const args = ['install', '--ignore-scripts', '--ignore-engines', '--non-interactive'];
  return withYarn('1', lockfileRun(target, 'Yarn', YARN_FILES, { program: 'yarn', args }, 'yarn.lock'));
};

export const resolveWithYarnBerry: Resolver = (target) => {
  const env = { YARN_ENABLE_SCRIPTS: '0', YARN_ENABLE_IMMUTABLE_INSTALLS: '0', YARN_ENABLE_TELEMETRY: '0' };
  const command = { program: 'yarn', args: ['install', '--mode=update-lockfile'], env };
  return withYarn('2 or later', lockfileRun(target, 'Yarn', YARN_FILES, command, 'yarn.lock'));
};

/** Yarn 1 takes the flags of the later versions, ignores them, and runs every script. */
function withYarn(wanted: '1' | '2 or later', run: ToolRun): ToolRun {
  const command = { program: 'yarn', args: ['--version'] };
  return {
    ...run,
    commands: [command, ...run.commands],
    async run(copy: ScratchCopy) {
      const version = (await copy.run(command)).stdout.trim();
      if (version.startsWith('1.') !== (wanted === '1')) {
        throw new ToolError('missing', `The project needs Yarn ${wanted}, and ${version} is installed.`);
      }
      return run.run(copy);
    },
  };
}
