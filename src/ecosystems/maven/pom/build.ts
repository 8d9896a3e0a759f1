import path from 'node:path';
import { LensError } from '../../../base/errors';
import type { ReadContext } from '../../readContext';
import { foldersUpward, resolveFrom } from '../../relatedFiles';
import {
  buildModel,
  type UnusablePom,
  type Lineage,
  readLineage,
  type Model,
  ModelCache,
  pomProperties,
} from './model';
import { MODULE_INDEX, hasModuleVersion, type ModuleIndex, parentByPath, workspacePom } from './modules';
import { type Coordinates, artifactName, type Pom, type Profile } from './pomFile';
import { activeProfiles, type BuildOptions, NO_OPTIONS, BUILD_OPTIONS } from './profiles';
import { LocalRepository } from './repository';
import type { ModelSource } from './resolve';

/** The build that a pom is part of. Its modules come before the local repository, as in Maven's reactor. */
export class Build implements ModelSource {
  private readonly repository: LocalRepository;
  private readonly options: BuildOptions;
  private readonly indexes: ModuleIndex[];
  private readonly models = new ModelCache((pom) => this.modelFor(pom));

  constructor(
    private readonly context: ReadContext,
    pom: Pom,
  ) {
    this.repository = new LocalRepository(context);
    const folders = foldersUpward(context);
    this.options =
      folders
        .map((folder) => context.parse(path.join(folder, '.mvn', 'maven.config'), BUILD_OPTIONS))
        .find(Boolean) ?? NO_OPTIONS;
    // The pom that lists the modules is in a folder above, or else a parent in a folder beside this one.
    const { poms } = readLineage(
      pom,
      (child) => parentByPath(context, child),
      () => [],
    );
    const roots = [...folders.map((folder) => path.join(folder, 'pom.xml')), ...poms.map(({ file }) => file)];
    this.indexes = [...new Set(roots)].map((root) => context.derive(root, MODULE_INDEX));
  }

  modelFor(pom: Pom): Model {
    const lineage = this.findLineage(pom);
    const properties = pomProperties(pom, lineage, this.options.properties);
    return buildModel(pom, lineage, properties, (bom) => this.findModel(bom));
  }

  findModel(coordinates: Coordinates): Model | UnusablePom {
    const module = this.findModule(coordinates);
    return module ? this.models.get(module) : this.repository.findModel(coordinates);
  }

  listVersions(artifact: Coordinates): string[] {
    const own = this.indexes.flatMap((index) => index.get(artifactName(artifact)) ?? []);
    return [...own.map(({ version }) => version), ...this.repository.listVersions(artifact)];
  }

  findModule(coordinates: Coordinates): Pom | undefined {
    const found = this.indexes
      .flatMap((index) => index.get(artifactName(coordinates)) ?? [])
      .find((module) => hasModuleVersion(module, coordinates.version));
    const pom = found && workspacePom(this.context, found.file);
    return pom instanceof LensError ? undefined : pom;
  }

  /** @param project The module being built, whose folder a profile's `<file>` condition starts from. */
  activeProfiles({ profiles }: Pom, project: Pom): Profile[] {
    return activeProfiles(profiles, this.options, (written) => {
      const file = resolveFrom(project.file, written);
      return this.context.list(path.dirname(file)).includes(path.basename(file));
    });
  }

  findLineage(project: Pom): Lineage {
    return readLineage(
      project,
      (child) => this.findParent(child),
      (pom) => this.activeProfiles(pom, project),
    );
  }

  private findParent(child: Pom): Pom | UnusablePom | undefined {
    const { parent } = child;
    return (
      parent &&
      (parentByPath(this.context, child) ?? this.findModule(parent) ?? this.repository.findPom(parent))
    );
  }
}
