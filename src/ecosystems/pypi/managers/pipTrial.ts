import path from 'node:path';
import { foldersUpFrom } from '../../../workspace/paths';
import type { ToolCommand } from '../../../workspace/runner/toolRunner';
import type { Release, TrialContext, TrialTool } from '../../trialTool';
import { pythonKey } from '../pep508';
import { readRequirementsTxt } from '../requirementsTxt';
import { PYTHON_TRIAL, runWithoutYanked } from './lockTools';
import { PYTHON_ENV, PYTHON_SOURCE_FILES } from './pythonFiles';
import { resolveWithPipOrUv } from './pipTool';
import { nextMajor } from '../../requirements';
import type { ToolRun } from '../../resolver';

/** The command that wrote a file, which pip-compile and uv put in its header. */
const HEADER_COMMAND = /^#\s+((pip-compile|uv pip compile)(?: .*?)?)\s*$/m;
const INDEX_OPTION = /^(?:-[if]|--(?:index-url|extra-index-url|find-links|no-index|trusted-host))\b.*/gm;
const INPUT_FILE = /\.(?:in|txt|toml|py|cfg)$/;

export const PIP_TRIAL: TrialTool = {
  files: {
    ...PYTHON_SOURCE_FILES,
    below: [...PYTHON_SOURCE_FILES.below, '*.in'],
    above: ['uv.toml', 'pyproject.toml', 'setup.cfg', 'setup.py', '.pip-tools.toml'],
  },
  whyNotTried: ({ source: { text } }) =>
    text.includes('--hash') && !HEADER_COMMAND.test(text)
      ? 'The file has hashes, and its header does not give the command that wrote them.'
      : undefined,
  canUpdate: ({ source }) => HEADER_COMMAND.test(source.text),
  listReleases: listNewestReleases,
  async lock(trial, updates) {
    const { copy, source } = trial;
    if (!HEADER_COMMAND.test(source.text)) {
      return checkInstallable(trial);
    }
    // An edited pin would keep its old hashes, so the tool gets the file as it was, and the edit as a flag.
    const before = new Set(listRequirements(source.text));
    const edited = listRequirements((await copy.read(source.file)) ?? '').filter((each) => !before.has(each));
    await copy.write(source.file, source.text);
    const upgrades = [...edited, ...updates.map(({ name }) => name)];
    await runWithoutYanked(
      trial,
      compileCommand(
        trial,
        upgrades.map((each) => `--upgrade-package=${each}`),
      ),
    );
  },
};

/** For a `pyproject.toml` or `setup.cfg` without a lockfile. */
export const UNLOCKED_PYTHON_TRIAL: TrialTool = {
  ...PYTHON_TRIAL,
  canUpdate: () => false,
  async lock(trial) {
    await checkInstallable(trial);
    // The scan must see the project as it will be written.
    await Promise.all(
      ['uv.lock', 'poetry.lock'].map((name) => trial.copy.remove(path.join(trial.folder, name))),
    );
  },
};

async function planResolve({ copy, folder }: TrialContext, manifest: string): Promise<ToolRun | undefined> {
  const isInstalled = (program: string): Promise<boolean> => copy.isInstalled(program);
  return resolveWithPipOrUv({ folder, manifest, manifests: [manifest], isInstalled, env: process.env });
}

/** There is no lockfile to write, so the tool only has to accept it. */
async function checkInstallable(trial: TrialContext): Promise<void> {
  for (const command of (await planResolve(trial, trial.source.file))?.commands ?? []) {
    await runWithoutYanked(trial, command);
  }
}

/** uv lists no versions. So the tool is asked for the newest of the pinned major version, and the newest of all. */
async function listNewestReleases(trial: TrialContext, name: string): Promise<Release[]> {
  const { copy, folder, source } = trial;
  const isWanted = (each: { name: string }): boolean => pythonKey(each.name) === pythonKey(name);
  const pinned = readRequirementsTxt(source.text).entries.find(isWanted)?.version;
  const indexes = source.text.match(INDEX_OPTION) ?? [];
  const file = path.join(folder, 'cve-lens-requirements.txt');
  const releases: Release[] = [];
  for (const limit of [...(pinned ? [`<${nextMajor(pinned)}`] : []), '']) {
    await copy.write(file, [...indexes, name + limit].join('\n'));
    const [answer] = (await (await planResolve(trial, file))?.run(copy)) ?? [];
    const version = answer?.packages?.find(isWanted)?.version;
    releases.push(...(version ? [{ version }] : []));
  }
  return releases;
}

function listRequirements(text: string): string[] {
  return readRequirementsTxt(text).entries.flatMap(({ name, requirement }) =>
    requirement ? pythonKey(name) + requirement.value : [],
  );
}

function compileCommand(
  { copy, folder: start, source }: TrialContext,
  flags: readonly string[],
): ToolCommand {
  const [, header = ''] = HEADER_COMMAND.exec(source.text) ?? [];
  const [program = '', ...words] = (header.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/["']/g, ''),
  );
  // The output is always the source itself, wherever the header points.
  const args = words.filter(
    (word, at) => !/^(-o|--output-file\b)/.test(word) && !/^(-o|--output-file)$/.test(words[at - 1] ?? ''),
  );
  // pip-tools 7.5 writes `--no-index` into every header. It is meant only beside a folder of packages.
  const hasLinks = args.some((word) => /^(-f|--find-links)/.test(word));
  const inputs = args.filter((word) => !word.startsWith('-') && INPUT_FILE.test(word));
  // Its paths are from the folder in which it was run.
  const folder =
    foldersUpFrom(start).find((each) =>
      inputs.every((input) => copy.originals.has(path.resolve(each, input))),
    ) ?? start;
  return {
    program,
    args: [
      ...args.filter((word) => word !== '--no-index' || hasLinks),
      `--output-file=${path.relative(folder, source.file)}`,
      ...flags,
      ...(program === 'uv' ? ['--only-binary=:all:'] : []),
    ],
    env: { ...PYTHON_ENV, CUSTOM_COMPILE_COMMAND: header, UV_CUSTOM_COMPILE_COMMAND: header },
    folder,
  };
}
