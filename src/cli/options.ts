import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ProjectStatus } from '../model/project';
import { DEFAULT_MAX_AGE_DAYS } from '../model/age';
import { DEFAULT_SCORING, SCORING_MODELS } from '../model/models';
import type { PolicyFile } from '../model/policy';

/** Every command takes these, before its name or after it. */
export interface SharedOptions {
  readonly json?: boolean;
  readonly offline?: boolean;
  /** Only the commands with `excludeOption` have it. */
  readonly exclude?: readonly string[];
  /** Only the commands with `privateOption` have it. */
  readonly privatePackages?: readonly string[];
  /** Only the commands with `maxAgeOption` have it. */
  readonly maxAgeDays?: number;
  /** Only the commands with `resolveOption` have it. */
  readonly resolve?: boolean;
  /** For a command that runs tools on its own flag: the projects that it resolves without `--resolve`. */
  readonly resolvesAnyway?: (project: ProjectStatus) => boolean;
  readonly model: string;
  readonly likelyThreshold: number;
  /** The user gave the threshold, so it wins over a policy's. */
  readonly hasThresholdFlag?: boolean;
  /** Set by `withPolicies`. */
  readonly policies?: readonly PolicyFile[];
}

export function addSharedOptions(program: Command): void {
  program
    .configureHelp({ showGlobalOptions: true })
    .option('--json', 'print one JSON value per line')
    .option(
      '--offline',
      "open no connection; answer from the offline copy and the cache (a project's own tool may still connect)",
    )
    .addOption(
      new Option('--model <model>', 'the scoring model')
        .choices(['auto', ...SCORING_MODELS])
        .default(DEFAULT_SCORING.model),
    )
    .option(
      '--likely-threshold <score>',
      'the score, from 0 to 1, at which a CVE is Likely',
      parseThreshold,
      DEFAULT_SCORING.likelyThreshold,
    );
}

/** For every command that searches folders. */
export function excludeOption(): Option {
  return new Option('--exclude <glob>', 'skip the files and folders that match; can be repeated').argParser(
    repeated,
  );
}

/** For every command that can ask OSV about packages. */
export function privateOption(): Option {
  const help = 'never send package names that match, such as "@acme/*", to OSV; can be repeated';
  return new Option('--private <glob>', help).argParser(repeated);
}

/** For every command that needs all of a project's packages. Nothing but this flag starts a tool. */
export function resolveOption(): Option {
  const help =
    "run a project's own tool where its files don't list every package; this runs the project's build scripts, and the tool connects to its own registries";
  return new Option('--resolve', help);
}

/** For every command that gates. It has no default here, so that the policy file can give one. */
export function maxAgeOption(): Option {
  const help = `exit with 2 on data that is older than this and cannot be updated (default: ${DEFAULT_MAX_AGE_DAYS})`;
  return new Option('--max-age <days>', help).argParser((text) => {
    if (!/^\d+(\.\d+)?$/.test(text)) {
      throw new InvalidArgumentError('It must be a number of days, such as 30.');
    }
    return Number(text);
  });
}

/** The parser of an option that can be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseThreshold(text: string): number {
  const threshold = text.trim() ? Number(text) : NaN;
  if (!(threshold >= 0 && threshold <= 1)) {
    throw new InvalidArgumentError('It must be a number from 0 to 1.');
  }
  return threshold;
}

/** The result is also a `Scoring`. */
export function sharedOptions(command: Command): SharedOptions {
  const given = command.optsWithGlobals<SharedOptions & { private?: string[]; maxAge?: number }>();
  const { json, offline, exclude, resolve, model, likelyThreshold } = given;
  return {
    json,
    offline,
    exclude,
    resolve,
    privatePackages: given.private,
    maxAgeDays: given.maxAge,
    model,
    likelyThreshold,
    hasThresholdFlag: command.getOptionValueSourceWithGlobals('likelyThreshold') === 'cli',
  };
}
