import path from 'node:path';
import { partition } from 'es-toolkit';
import * as v from 'valibot';
import { DAY, MINUTE } from '../../../base/time';
import { parseOrUndefined } from '../../../base/validate';
import { nodeAt } from '../../../syntax/tree';
import { TAIL_LENGTH } from '../../../workspace/runner/runProgram';
import { type ToolCommand, ToolError, type ToolOutput } from '../../../workspace/runner/toolRunner';
import type { SourceFile } from '../../projectFiles';
import type { NamedVersion, Release, TrialContext, TrialTool, Update } from '../../trialTool';
import { INSTALLED_SECTIONS } from '../packageJson';
import { splitAtName, unalias } from '../specifier';
import { listInstalledBundles } from './bundledCopies';
import { OVERRIDES, PNPM_FIELD, PNPM_WORKSPACE, removableOverridesIn, RESOLUTIONS } from './overrides';
import {
  NPM_FILES,
  NPM_LOCK_FLAGS,
  PNPM_FILES,
  PNPM_LOCK_FLAGS,
  requireYarn,
  YARN_BERRY_ENV,
  YARN_CLASSIC_FLAGS,
  YARN_FILES,
} from './resolvers';

/** From version 11, pnpm waits this long unless it is told otherwise. */
const PNPM_DEFAULT_AGE_MS = DAY;
/** As Yarn 1 words it, and as the later versions do. */
const YARN_PEER_WARNING = /[^\s"]+" has incorrect peer dependency .*|(?<=YN0060: \W*)[\w@].*/;

const PackageSchema = v.object({
  versions: v.union([v.array(v.string()), v.string()]),
  time: v.fallback(v.record(v.string(), v.unknown()), {}),
});
const DeprecationSchema = v.object({
  name: v.string(),
  version: v.string(),
  deprecated: v.pipe(v.string(), v.nonEmpty()),
});
const NpmConfigSchema = v.object({ 'min-release-age': v.nullish(v.union([v.number(), v.string()])) });
const YarnReplySchema = v.object({ type: v.literal('inspect'), data: v.unknown() });

const COMMON: Pick<TrialTool, 'canUpdate' | 'writeRange'> = {
  canUpdate: hasLockfile,
  writeRange: (lowest, below) => `>=${lowest}${below ? ` <${below}` : ''}`,
};

export const npmTrial: TrialTool = {
  ...COMMON,
  files: NPM_FILES,
  peerConflict: /\bERESOLVE\b|--legacy-peer-deps/,
  async lock(trial, updates) {
    if (!hasLockfile(trial)) {
      return;
    }
    const isEdited = (await trial.copy.listChanged()).length > 0;
    // A user's `save` setting would let an update rewrite the ranges, or keep an install from writing.
    const command =
      updates.length > 0 ? ['update', ...listNames(updates), '--no-save'] : ['install', '--save'];
    const { lastLines } = await run(trial, 'npm', [...command, ...NPM_LOCK_FLAGS]);
    // With overrides and peers, npm can write a lockfile that it then refuses.
    if (isEdited || lastLines.some((line) => /^npm warn.*(?:ERESOLVE|peer)/i.test(line))) {
      await run(trial, 'npm', ['ci', '--dry-run', '--ignore-scripts', '--no-audit', '--no-fund']);
    }
  },
  listReleases: async (trial, name) =>
    toReleases(
      readJson(await run(trial, 'npm', ['view', name, 'versions', 'time', 'name', '--json'])),
      await npmAge(trial),
    ),
  listOverrides: removableOverridesIn(OVERRIDES),
};

export const pnpmTrial: TrialTool = {
  ...COMMON,
  files: PNPM_FILES,
  peerConflict: /ERR_PNPM_PEER_DEP_ISSUES|strict-?peer-?dependencies/i,
  async lock(trial, updates) {
    if (!hasLockfile(trial)) {
      return;
    }
    const { copy, folder, members, project } = trial;
    const settingsFile = path.join(folder, PNPM_WORKSPACE[0]);
    const readExceptions = async (): Promise<string | undefined> =>
      /^minimumReleaseAgeExclude:(?:.*\n(?=[\s-]))*.*/m.exec((await copy.read(settingsFile)) ?? '')?.[0];
    const exceptions = await readExceptions();
    // Without the last flag, pnpm takes a release that is too new, and adds an exception for it.
    const flags = [...PNPM_LOCK_FLAGS, '--config.minimum-release-age-strict=true'];
    if (updates.length === 0 || (await copy.listChanged()).length > 0) {
      await run(trial, 'pnpm', ['install', '--no-frozen-lockfile', ...flags]);
    }
    // Up to version 10, the name of a direct dependency makes pnpm ignore the names of transitive ones.
    const isDirect = (name: string): boolean =>
      members.some(({ file }) =>
        INSTALLED_SECTIONS.some((section) => nodeAt(project.readTree(file), section, name)),
      );
    for (const names of partition(listNames(updates), isDirect).filter(({ length }) => length > 0)) {
      await run(trial, 'pnpm', ['update', ...names, '--recursive', '--no-save', ...flags]);
    }
    if ((await readExceptions()) !== exceptions) {
      throw new ToolError('failed', 'pnpm added an exception to the release-age rule.');
    }
  },
  listReleases: async (trial, name) =>
    toReleases(
      readJson(await run(trial, 'pnpm', ['view', name, 'versions', 'time', 'name', '--json'])),
      await pnpmAge(trial),
    ),
  listOverrides: removableOverridesIn(PNPM_WORKSPACE, PNPM_FIELD, RESOLUTIONS),
};

/** The lines of each of Yarn's runs on a lockfile. It only warns of deprecated versions and peer conflicts. */
const yarnOutputs = new WeakMap<SourceFile, { lines: string[]; isCut: boolean }[]>();

const YARN_TRIAL: Omit<TrialTool, 'lock'> = {
  ...COMMON,
  files: YARN_FILES,
  listPeerWarnings: ({ source }) =>
    new Map(
      (yarnOutputs.get(source)?.at(-1)?.lines ?? [])
        .flatMap((line) => YARN_PEER_WARNING.exec(line)?.[0] ?? [])
        .map((warning) => [warning.replace(/\(.*?\)|\b@[^"]*|version \S+/g, ''), warning]),
    ),
  listOverrides: removableOverridesIn(RESOLUTIONS),
};

async function lockWithYarn(trial: TrialContext, args: string[], env?: ToolCommand['env']): Promise<void> {
  const { copy, source } = trial;
  const { tail } = await run(trial, 'yarn', args, env);
  const output = { lines: copy.presentable(tail), isCut: tail.length === TAIL_LENGTH };
  yarnOutputs.set(source, [...(yarnOutputs.get(source) ?? []), output]);
}

export const yarnBerryTrial: TrialTool = {
  ...YARN_TRIAL,
  whyNotTried: ({ copy, folder }) => requireYarn(copy, '2 or later', folder).then(() => undefined),
  async lock(trial, updates) {
    const command = updates.length > 0 ? ['up', '--recursive', ...listNames(updates)] : ['install'];
    if (hasLockfile(trial)) {
      await lockWithYarn(trial, [...command, '--mode=update-lockfile'], YARN_BERRY_ENV);
    }
  },
  async listReleases(trial, name) {
    const output = await run(
      trial,
      'yarn',
      ['npm', 'info', name, '--fields', 'versions,time', '--json'],
      YARN_BERRY_ENV,
    );
    return toReleases(readJson(output), await yarnAge(trial));
  },
  async findDeprecated(trial, releases) {
    const asked = releases.map(({ name, version }) => `${name}@${version}`);
    const output = await run(
      trial,
      'yarn',
      ['npm', 'info', ...asked, '--fields', 'version,deprecated', '--json'],
      YARN_BERRY_ENV,
    );
    return readJsonLines(output).filter((each) => v.is(DeprecationSchema, each));
  },
};

export const yarnClassicTrial: TrialTool = {
  ...YARN_TRIAL,
  whyNotTried: ({ copy, folder }) => requireYarn(copy, '1', folder).then(() => undefined),
  async lock(trial, updates) {
    const { copy, source } = trial;
    if (!hasLockfile(trial)) {
      return;
    }
    // `yarn upgrade` leaves a transitive package alone, but an install resolves what the lockfile lacks.
    const blocks = ((await copy.read(source.file)) ?? '').split(/(?<=\n\r?\n)(?=\S)/);
    await copy.write(
      source.file,
      blocks.filter((block) => !updates.some((update) => isBlockOf(update, block))).join(''),
    );
    await lockWithYarn(trial, ['install', ...YARN_CLASSIC_FLAGS, '--silent', '--no-bin-links']);
  },
  // Yarn 1 locks the registry's version, but loads the bundled one. Later versions load what they lock.
  listBundled: listInstalledBundles,
  listReleases: async (trial, name) => toReleases(await askYarnClassic(trial, name), 0),
  async findDeprecated(trial, releases) {
    const outputs = yarnOutputs.get(trial.source) ?? [];
    const found: NamedVersion[] = [];
    for (const release of releases) {
      const id = `${release.name}@${release.version}`;
      const isSuspect = outputs.some(
        ({ lines, isCut }) => isCut || lines.some((line) => line.includes(`${id}: `)),
      );
      if (isSuspect && v.is(DeprecationSchema, await askYarnClassic(trial, id))) {
        found.push(release);
      }
    }
    return found;
  },
};

const npmAge = oncePerProject(async (trial) => {
  const config = v.safeParse(
    NpmConfigSchema,
    readJson(await run(trial, 'npm', ['config', 'list', '--json'])),
  );
  return config.success ? Number(config.output['min-release-age'] ?? 0) * DAY : 0;
});

const pnpmAge = oncePerProject(async (trial) => {
  const minutes = parseFloat((await run(trial, 'pnpm', ['config', 'get', 'minimumReleaseAge'])).stdout);
  if (Number.isNaN(minutes)) {
    return parseInt((await run(trial, 'pnpm', ['--version'])).stdout) >= 11 ? PNPM_DEFAULT_AGE_MS : 0;
  }
  return minutes * MINUTE;
});

const yarnAge = oncePerProject(async ({ copy, folder }) => {
  // Older versions don't know the setting, and fail.
  const args = ['config', 'get', 'npmMinimalAgeGate', '--json'];
  const { stdout } = await copy.tryRun({ program: 'yarn', args, env: YARN_BERRY_ENV, folder });
  return (parseFloat(stdout) || 0) * MINUTE;
});

function oncePerProject(ask: (trial: TrialContext) => Promise<number>): typeof ask {
  const answers = new WeakMap<TrialContext['source'], Promise<number>>();
  return (trial) => {
    const answer = answers.get(trial.source) ?? ask(trial);
    answers.set(trial.source, answer);
    return answer;
  };
}

function hasLockfile({ source }: TrialContext): boolean {
  return source.kind.role === 'lockfile';
}

function run(
  { copy, folder }: TrialContext,
  program: string,
  args: string[],
  env?: ToolCommand['env'],
): Promise<ToolOutput> {
  return copy.run({ program, args, env, folder });
}

function listNames(updates: readonly Update[]): string[] {
  return [...new Set(updates.map(({ name, alias }) => alias ?? name))];
}

/** @param minimumAge In milliseconds. */
function toReleases(reply: unknown, minimumAge: number): Release[] {
  const parsed = v.safeParse(PackageSchema, Array.isArray(reply) ? reply[0] : reply);
  return (parsed.success ? [parsed.output.versions].flat() : []).map((version) => {
    const time = parsed.success ? parsed.output.time[version] : undefined;
    const heldUntil = typeof time === 'string' && minimumAge > 0 ? Date.parse(time) + minimumAge : 0;
    return heldUntil > Date.now() ? { version, heldUntil } : { version };
  });
}

async function askYarnClassic(trial: TrialContext, id: string): Promise<unknown> {
  const lines = readJsonLines(await run(trial, 'yarn', ['info', id, '--json']));
  return lines.find((line) => v.is(YarnReplySchema, line))?.data;
}

/** Whether this entry of a Yarn 1 lockfile is the package at its version. */
function isBlockOf({ name, version }: Update, block: string): boolean {
  const [descriptor = ''] = block.replace(/^"/, '').split(/"?[,:]\s/, 1);
  return unalias(...splitAtName(descriptor))[0] === name && block.includes(`  version "${version}"`);
}

/** Undefined for any other output. */
function readJson({ stdout }: ToolOutput): unknown {
  return parseOrUndefined(stdout);
}

function readJsonLines({ stdout }: ToolOutput): unknown[] {
  return stdout.split('\n').map(parseOrUndefined);
}
