import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { once } from 'es-toolkit';
import { program } from './programs';

const exec = promisify(execFile);

const PROGRAMS = { pnpm: 'pnpm', 'Yarn 1': 'yarn 1', 'Yarn 4': 'yarn 4' } as const;

/** Points every manager at npm's own registry, and lets none run a script. */
const environment = once(async () => {
  const registry = (await exec('npm', ['config', 'get', 'registry'])).stdout.trim();
  const common = { ...process.env, CI: '', npm_config_registry: registry, npm_config_ignore_scripts: 'true' };
  return {
    npm: { ...common, npm_config_package_lock_only: 'true', npm_config_audit: 'false' },
    pnpm: {
      ...common,
      npm_config_manage_package_manager_versions: 'false',
      npm_config_frozen_lockfile: 'false',
    },
    'Yarn 1': { ...common, YARN_REGISTRY: registry, YARN_IGNORE_SCRIPTS: 'true' },
    'Yarn 4': {
      ...common,
      YARN_NPM_REGISTRY_SERVER: registry,
      YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname,
      YARN_ENABLE_SCRIPTS: 'false',
      YARN_ENABLE_TELEMETRY: 'false',
      YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
    },
  };
});

/** Returns a function that runs a command line, such as `['pnpm', 'install']`, with the real program. */
export async function packageManager(name: 'npm' | keyof typeof PROGRAMS) {
  const env = (await environment())[name];
  const start = name === 'npm' ? ['npm'] : [process.execPath, program(PROGRAMS[name])];
  return async (cwd: string, [command, ...args]: string[]) => {
    if (!name.toLowerCase().startsWith(command)) {
      throw new Error(`${command} is not the command of ${name}.`);
    }
    await exec(start[0], [...start.slice(1), ...args], { cwd, env }).catch(({ message, stdout }) => {
      throw new Error(message + stdout);
    });
  };
}
