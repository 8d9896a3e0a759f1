import path from 'node:path';
import type { ManifestEdit } from '../../model/fixPlan';
import { isCoordinates } from '../../ecosystems/maven/gradle/library';
import { foldersUpFrom } from '../../workspace/paths';
import { type Manager, upgradeEdits, relativePath, type Upgrade } from './manager';

export const maven: Manager = {
  prefersDirect: true,
  install: (upgrade, folder) => ({
    words: [programFor(upgrade, folder, 'mvn', 'mvnw'), 'verify'],
    packages: [],
  }),
  override: ({ source, name, to }) =>
    isCoordinates(name)
      ? { edits: [{ kind: 'maven-managed', file: source.file, name, version: to }] }
      : undefined,
};

export const gradle: Manager = {
  prefersDirect: true,
  install(upgrade, folder) {
    const { format, role, subfolder } = upgrade.source.content;
    const isBelow = subfolder !== undefined || format === 'libs.versions.toml';
    const project = path.resolve(path.dirname(upgrade.source.file), isBelow ? '..' : '.');
    const place = project === folder ? [] : ['--project-dir', relativePath(folder, project)];
    const task = role === 'lockfile' ? (upgrade.source.content.install ?? '').split(' ').slice(1) : ['build'];
    return { words: [programFor(upgrade, folder, 'gradle', 'gradlew'), ...place, ...task], packages: [] };
  },
  override({ source, entries, members, name, to }) {
    const scripts = source.content.role === 'manifest' ? [source] : members.map(({ manifest }) => manifest);
    // Only a Java or Android project has the configuration that the constraint goes into.
    const file = scripts.find(
      ({ file, text }) =>
        /^build\.gradle/i.test(path.basename(file)) && /\b(?:implementation|api)\b/.test(text),
    )?.file;
    // A lockfile's line lists its configurations. Those of processors and tools don't extend `implementation`.
    const configurations = entries.flatMap(
      ({ span }) => /^[^\n=]*=(.*)/.exec(source.text.slice(span.end))?.[1]?.split(',') ?? [],
    );
    const isOutside =
      source.content.format === 'gradle.lockfile' &&
      configurations.some((each) => !/(?:compile|runtime)classpath/i.test(each));
    const kind = isOutside ? 'gradle-force' : 'gradle-constraint';
    return file && isCoordinates(name) && source.content.format !== 'buildscript-gradle.lockfile'
      ? { edits: [{ kind, file, name, version: to }] }
      : undefined;
  },
};

export const dotnet: Manager = {
  prefersDirect: true,
  install({ project, source, members }, folder) {
    const buildFilesIn = (each: string): string[] =>
      project
        .list(each)
        .filter((name) => /\.(?:slnx?|\w*proj)$/i.test(name))
        .map((name) => path.join(each, name));
    if (source.content.format === 'packages.config') {
      // The packages go into a folder beside the solution.
      const solution = foldersUpFrom(folder)
        .flatMap(buildFilesIn)
        .find((file) => /\.slnx?$/i.test(file));
      return {
        words: ['nuget', 'restore', ...(solution ? [relativePath(folder, solution)] : [])],
        packages: [],
      };
    }
    const { file, content } = members[0]?.manifest ?? source;
    // Without an argument, `dotnet` wants exactly one project or solution in the folder.
    const needsName =
      content.format === 'project.csproj' &&
      (path.dirname(file) !== folder || buildFilesIn(folder).length > 1);
    return { words: ['dotnet', 'restore', ...(needsName ? [relativePath(folder, file)] : [])], packages: [] };
  },
  notesOnEdit: ({ source }) => (source.content.format === 'packages.config' ? ['reinstall'] : []),
  // NuGet takes the lowest version that it may, so only a direct reference moves a transitive package.
  override(upgrade) {
    const { project, members, name, to } = upgrade;
    const file = members[0]?.manifest.file;
    if (!file) {
      return undefined;
    }
    const central = foldersUpFrom(path.dirname(file))
      .map((folder) => path.join(folder, 'Directory.Packages.props'))
      .find((each) => project.textOf(each)?.includes('<PackageVersion'));
    const reference: ManifestEdit = { kind: 'nuget-reference', file, name, version: central ? null : to };
    return { edits: [reference, ...(central ? setCentralVersion(upgrade, central) : [])] };
  },
};

function setCentralVersion(upgrade: Upgrade, file: string): ManifestEdit[] {
  const read = upgrade.project.read(file);
  const [requirement] =
    'graph' in read ? read.graph.find(upgrade.name, null).map((each) => each.requirement) : [];
  return requirement
    ? (upgradeEdits(upgrade, { file: requirement.file ?? file, requirement }) ?? [])
    : [{ kind: 'nuget-version', file, name: upgrade.name, version: upgrade.to }];
}

/** The project's own wrapper script, if it has one. */
function programFor({ project }: Upgrade, folder: string, program: string, wrapper: string): string {
  const home = foldersUpFrom(folder).find((each) => project.list(each).includes(wrapper));
  return home === undefined ? program : `${relativePath(folder, home) || '.'}/${wrapper}`;
}
