import path from 'node:path';
import type { ManifestEdit } from '../../../model/fixPlan';
import { escapeXml } from '../../../syntax/layout/elements';
import { addChildElement } from '../../../syntax/layout/addElement';
import { Lines } from '../../../syntax/layout/lines';
import { elementsAt, parseXml } from '../../../syntax/xml';
import { foldersUpFrom } from '../../../workspace/paths';
import { kindOfFile, kindOfFormat } from '../../dependencyFiles';
import { relativePath, upgradeEdits } from '../../managers';
import type { Command, PackageManager, Upgrade } from '../../packageManager';
import { DOTNET_TRIAL, resolveWithDotnet } from './dotnetTool';

const CENTRAL_VERSIONS = 'Directory.Packages.props';

const dotnet: PackageManager = {
  name: '.NET',
  handles: ({ kind }) => kind.format !== 'app.deps.json',
  resolve: resolveWithDotnet,
  trial: DOTNET_TRIAL,
  prefersDirect: true,
  install: restore,
  // NuGet takes the lowest version that it may, so only a direct reference moves a transitive package.
  override(upgrade) {
    const { project, members, to } = upgrade;
    const file = members[0]?.file;
    if (!file) {
      return undefined;
    }
    const central = foldersUpFrom(path.dirname(file))
      .map((folder) => path.join(folder, CENTRAL_VERSIONS))
      .find((each) => project.readText(each)?.includes('<PackageVersion'));
    const reference = addPackageItem(upgrade, file, 'PackageReference', central ? undefined : to);
    return { edits: [...reference, ...(central ? setCentralVersion(upgrade, central) : [])] };
  },
  listNotes: ({ source }, hasEdits) =>
    hasEdits && source.kind.format === 'packages.config' ? ['reinstall'] : [],
  sharedFormats: [CENTRAL_VERSIONS],
  // A project can have two lockfiles, and shares its packages with the projects that reference it.
  stepKeys: ({ members, references }, name, version) =>
    [...members.map(({ file }) => file), ...references].map((file) => [file, name, version].join('\n')),
  projectName: (file) => (kindOfFile(file)?.format === 'project.csproj' ? path.parse(file).name : undefined),
};

export const NUGET_MANAGERS = [dotnet];

function restore({ project, source, members }: Upgrade, folder: string): Command {
  const buildFilesIn = (each: string): string[] =>
    project
      .list(each)
      .filter((name) => /\.(?:slnx?|\w*proj)$/i.test(name))
      .map((name) => path.join(each, name));
  if (source.kind.format === 'packages.config') {
    // The packages go into a folder beside the solution.
    const solution = foldersUpFrom(folder)
      .flatMap(buildFilesIn)
      .find((file) => /\.slnx?$/i.test(file));
    return {
      words: ['nuget', 'restore', ...(solution ? [relativePath(folder, solution)] : [])],
      packages: [],
    };
  }
  const { file, kind } = members[0] ?? source;
  // Without an argument, `dotnet` wants exactly one project or solution in the folder.
  const needsName =
    kind.format === 'project.csproj' && (path.dirname(file) !== folder || buildFilesIn(folder).length > 1);
  return { words: ['dotnet', 'restore', ...(needsName ? [relativePath(folder, file)] : [])], packages: [] };
}

function setCentralVersion(upgrade: Upgrade, file: string): ManifestEdit[] {
  const read = upgrade.project.readIncluded(file, kindOfFormat(CENTRAL_VERSIONS));
  const listed = 'content' in read ? read.content.dependencies : [];
  const requirement = listed.find(
    ({ name }) => name.toLowerCase() === upgrade.name.toLowerCase(),
  )?.requirement;
  return requirement
    ? (upgradeEdits(upgrade, { file: requirement.file ?? file, requirement }) ?? [])
    : addPackageItem(upgrade, file, 'PackageVersion', upgrade.to);
}

/** Adds a `PackageReference` or a `PackageVersion` to an MSBuild file, beside the others. */
function addPackageItem(
  { project, name }: Upgrade,
  file: string,
  type: string,
  version?: string,
): ManifestEdit[] {
  const text = project.readText(file) ?? '';
  const groups = elementsAt(parseXml(text), 'ItemGroup').filter(({ attributes }) => !attributes.Condition);
  const items = groups.flatMap((group) => elementsAt(group, type));
  if (items.some(({ attributes }) => attributes.Include?.toLowerCase() === name.toLowerCase())) {
    return [];
  }
  const quoted = (value: string): string => `"${escapeXml(value).replaceAll('"', '&quot;')}"`;
  const item = `<${type} Include=${quoted(name)}${version ? ` Version=${quoted(version)}` : ''} />`;
  const group = groups.find((each) => elementsAt(each, type).length > 0);
  return [
    group
      ? { kind: 'replace', file, ...addChildElement(new Lines(text), group, [item]) }
      : { kind: 'xml', file, path: [], tag: 'ItemGroup', lines: [item] },
  ];
}
