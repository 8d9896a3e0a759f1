import path from 'node:path';
import { kindOfFile } from '../../dependencyFiles';
import { hasFormat, relativePath } from '../../managers';
import type { PackageManager, Upgrade } from '../../packageManager';
import { readRequirementsTxt } from '../requirementsTxt';
import { findPins, satisfiesPython } from './python';
import { resolveWithPipOrUv } from './pipTool';
import { PIP_TRIAL } from './pipTrial';

export const pip: PackageManager = {
  name: 'pip',
  handles: hasFormat('requirements.txt'),
  resolve: resolveWithPipOrUv,
  trial: PIP_TRIAL,
  prefersDirect: true,
  satisfies: satisfiesPython,
  assumesAllowed: () => true,
  install: (upgrade, folder) => ({
    words: ['pip', 'install', '-r', relativePath(folder, constrainedFile(upgrade) ?? upgrade.source.file)],
    packages: [],
  }),
  // Compiling it again would bring back the version that its input asks for.
  findConstraints({ project, source, name }) {
    const { dir, name: stem } = path.parse(source.file);
    const input = project.readIncluded(path.join(dir, `${stem}.in`), source.kind);
    // The inventory leaves out the lines that the compiled file covers, and those are the ones to edit.
    return 'content' in input
      ? findPins(name, input.file, readRequirementsTxt(project.readText(input.file) ?? '').entries)
      : [];
  },
  listNotes: ({ source }, hasEdits) => (hasEdits && source.text.includes('--hash') ? ['hashes'] : []),
};

/** The requirements file that takes this one as its constraints. Installing those would add all that they name. */
function constrainedFile({ project, source }: Upgrade): string | undefined {
  const folder = path.dirname(source.file);
  return [folder, path.dirname(folder)]
    .flatMap((each) => project.list(each).map((name) => path.join(each, name)))
    .filter((file) => kindOfFile(file)?.format === 'requirements.txt')
    .find((file) => {
      const read = project.readIncluded(file, source.kind);
      return (
        'content' in read &&
        read.content.includes.some(
          (include) => include.isConstraint && path.resolve(path.dirname(file), include.path) === source.file,
        )
      );
    });
}
