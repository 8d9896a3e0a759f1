import path from 'node:path';
import { LensError } from '../../../base/errors';
import type { ReadContext } from '../../readContext';
import { compareVersions } from '../../versions';
import { isInInterval, isInterval } from '../../intervals';
import { tryParse } from '../../relatedFiles';
import {
  buildModel,
  type UnusablePom,
  isUnusable,
  readLineage,
  type Model,
  ModelCache,
  pomProperties,
} from './model';
import { type Coordinates, artifactWithVersion, POM, type Pom } from './pomFile';
import { activeProfiles, NO_OPTIONS } from './profiles';
import type { ModelSource } from './resolve';

/** One folder's name, so that coordinates can't lead out of the repository. */
const SEGMENT = /^\w[\w.+~-]{0,200}$/;

/** A published pom does not change, so all modules share its model once nothing is missing from it. */
const completeModels = new WeakMap<Pom, Model>();

/** The poms that Maven has downloaded. */
export class LocalRepository implements ModelSource {
  private readonly models = new ModelCache((pom) => this.build(pom));

  constructor(private readonly context: ReadContext) {}

  findModel(coordinates: Coordinates): Model | UnusablePom {
    const pom = this.findPom(coordinates);
    return isUnusable(pom) ? pom : (completeModels.get(pom) ?? this.models.get(pom));
  }

  findPom(coordinates: Coordinates): Pom | UnusablePom {
    const { artifactId, version: wanted } = coordinates;
    const version = isInterval(wanted)
      ? this.listVersions(coordinates).find((each) => isInInterval('Maven', each, wanted))
      : wanted;
    const folder = this.findFolder(coordinates);
    const pom =
      folder && version && SEGMENT.test(version)
        ? tryParse(this.context, path.join(folder, version, `${artifactId}-${version}.pom`), POM)
        : undefined;
    if (pom instanceof LensError) {
      return { cause: 'unreadable', id: artifactWithVersion(coordinates), reason: pom.message };
    }
    return pom ?? { cause: 'missing', id: artifactWithVersion(coordinates) };
  }

  listVersions(artifact: Coordinates): string[] {
    const folder = this.findFolder(artifact);
    if (!folder) {
      return [];
    }
    // A download that failed leaves a folder with no pom.
    const hasPom = (version: string): boolean =>
      this.context.list(path.join(folder, version)).includes(`${artifact.artifactId}-${version}.pom`);
    return this.context
      .list(folder)
      .filter(hasPom)
      .sort((a, b) => compareVersions('Maven', b, a));
  }

  private findFolder({ groupId, artifactId }: Coordinates): string | undefined {
    const segments = [...groupId.split('.'), artifactId];
    const root = this.context.maven()?.repository;
    return root && segments.every((each) => SEGMENT.test(each)) ? path.join(root, ...segments) : undefined;
  }

  private build(pom: Pom): Model {
    const lineage = readLineage(
      pom,
      ({ parent }) => parent && this.findPom(parent),
      ({ profiles }) => activeProfiles(profiles, NO_OPTIONS),
    );
    const model = buildModel(pom, lineage, pomProperties(pom, lineage), (bom) => this.findModel(bom));
    if (model.unusablePoms.length === 0) {
      completeModels.set(pom, model);
    }
    return model;
  }
}
