import path from 'node:path';
import type { Command } from 'commander';
import type { Inventory, InventoryPackage, UncheckedCause } from '../../model/inventory';
import { count, listSome } from '../../model/wording';
import { chooseExitStatus } from '../exitStatus';
import { excludeOption, privateOption, resolveOption, sharedOptions } from '../options';
import { displayPath, print, printJson, printTable, warn } from '../output';
import { withPolicies } from '../policy';
import { dataFolder } from '../../platform/storage/dataFolder';
import { withTools } from '../resolve';

const CAUSES: Record<UncheckedCause, string> = {
  'no-version': 'no exact version',
  'not-from-registry': 'not from a registry',
  private: 'private',
  'unsupported-file': 'unsupported file',
};

export function addPackages(program: Command): void {
  program
    .command('packages')
    .description('list the packages that a project uses; without --resolve, it opens no connection')
    .argument('[path...]', 'dependency files, or folders to search', ['.'])
    .option('--projects', 'list the projects instead, and whether all their packages are known')
    .addOption(resolveOption())
    .addOption(excludeOption())
    .addOption(privateOption())
    .action(async (paths: string[], { projects }: { projects?: boolean }, command: Command) => {
      const options = await withPolicies(sharedOptions(command), paths);
      const { inventoryOfPaths } = await import('../../inventory/paths');
      const { markAllowedProblems } = await import('../../scan/policy/gate');
      const inventory = await withTools(paths, options, (askTool) =>
        inventoryOfPaths(paths, { ...options, home: dataFolder(), askTool }),
      );
      process.exitCode = chooseExitStatus({
        problems: markAllowedProblems(inventory.problems, options.policies),
      });
      if (projects) {
        await printProjects(inventory, options.json === true);
      } else {
        await (options.json ? printRows(inventory) : printReadable(inventory));
      }
      const { linesByCause } = await import('../../reports/write/problemLines');
      linesByCause(inventory.problems, displayPath).forEach(warn);
    });
}

async function printProjects({ projects }: Inventory, asJson: boolean): Promise<void> {
  const rows = projects.map(({ ecosystem, folder, files, completeness, reason, command }) => {
    return {
      ecosystem,
      folder: displayPath(folder) || '.',
      files: files.map(displayPath),
      completeness,
      reason,
      command,
    };
  });
  if (asJson) {
    for (const row of rows) {
      await printJson(row);
    }
  } else if (rows.length === 0) {
    await print('No dependency file was found.');
  } else {
    await printTable(
      ['ECOSYSTEM', 'FOLDER', 'COMPLETENESS', 'REASON', 'TO COMPLETE IT', 'FILES'],
      rows.map(({ ecosystem, folder, files, completeness, reason, command }) => [
        ecosystem ?? 'SBOM',
        folder,
        completeness,
        reason ?? '',
        command ?? '',
        listSome([...new Set(files.map((file) => path.basename(file)))]),
      ]),
    );
  }
}

async function printRows({ packages, files }: Inventory): Promise<void> {
  for (const { ecosystem, name, version, file, line, direct, dev, unchecked } of packages) {
    await printJson({ ecosystem, name, version, file: displayPath(file), line, direct, dev, unchecked });
  }
  for (const { ecosystem, file } of files.filter(({ status }) => status === 'unsupported')) {
    await printJson({
      ecosystem,
      name: null,
      version: null,
      file: displayPath(file),
      line: null,
      direct: null,
      dev: null,
      unchecked: 'unsupported-file' satisfies UncheckedCause,
    });
  }
}

async function printReadable({ packages, files }: Inventory): Promise<void> {
  if (files.length === 0) {
    return print('No dependency file was found.');
  }
  if (packages.length > 0) {
    await printTable(
      ['ECOSYSTEM', 'PACKAGE', 'VERSION', 'USE', 'WHERE', 'NOT CHECKED'],
      packages.map(packageCells),
    );
    await print('');
  }
  const read = files.filter(({ status }) => status === 'read' || status === 'incomplete').length;
  const unchecked = packages.filter((each) => each.unchecked).length;
  const incomplete = files.filter(({ status }) => status === 'incomplete').length;
  const sentences = [
    `${count(packages.length, 'package')} in ${count(read, 'file')}.`,
    unchecked > 0 && `${count(unchecked, 'package')} can't be checked.`,
    incomplete > 0 && `${count(incomplete, 'file has', 'files have')} unresolved dependencies.`,
    read < files.length && `${count(files.length - read, 'file was', 'files were')} not read.`,
  ];
  await print(sentences.filter(Boolean).join(' '));
}

function packageCells({
  ecosystem,
  name,
  version,
  direct,
  dev,
  file,
  line,
  unchecked,
}: InventoryPackage): string[] {
  const use = [direct !== null && (direct ? 'direct' : 'transitive'), dev && 'dev']
    .filter(Boolean)
    .join(', ');
  return [
    ecosystem,
    name,
    version ?? '',
    use,
    `${displayPath(file)}:${line}`,
    unchecked ? CAUSES[unchecked] : '',
  ];
}
