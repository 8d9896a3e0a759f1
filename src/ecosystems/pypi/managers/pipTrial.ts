import path from 'node:path';
import { foldersUpFrom } from '../../../workspace/paths';
import type { ToolCommand } from '../../../workspace/runner/scratchCopy';
import type { TrialContext, TrialTool } from '../../trialTool';
import { pythonKey } from '../pep508';
import { readRequirementsTxt } from '../requirementsTxt';
import { PYTHON_TRIAL, runWithoutYanked } from './lockTools';
import { PYTHON_ENV, PYTHON_SOURCE_FILES } from './pythonFiles';

/** The command that wrote a file, which pip-compile and uv put in its header. */
const HEADER_COMMAND = /^#\s+((pip-compile|uv pip compile)(?: .*?)?)\s*$/m;
const INPUT_FILE = /\.(?:in|txt|toml|py|cfg)$/;

export const PIP_TRIAL: TrialTool = {
  ...PYTHON_TRIAL,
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
  async lock(trial, updates) {
    const { copy, source } = trial;
    // Any other file is resolved by the scan that follows.
    if (!HEADER_COMMAND.test(source.text)) {
      return;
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
  const inputs = args.filter((word) => !word.startsWith('-') && INPUT_FILE.test(word));
  // Its paths are from the folder in which it was run.
  const folder =
    foldersUpFrom(start).find((each) =>
      inputs.every((input) => copy.originals.has(path.resolve(each, input))),
    ) ?? start;
  return {
    program,
    args: [
      ...args,
      `--output-file=${path.relative(folder, source.file)}`,
      ...flags,
      ...(program === 'uv' ? ['--only-binary=:all:'] : []),
    ],
    env: { ...PYTHON_ENV, CUSTOM_COMPILE_COMMAND: header, UV_CUSTOM_COMPILE_COMMAND: header },
    folder,
  };
}
