import path from 'node:path';
import { LensError } from '../../../base/errors';
import { indexBy } from '../../../base/lists';
import { type ReadContext, Shared, type SharedSummary } from '../../readContext';
import { isInInterval, isInterval } from '../../intervals';
import { resolveFrom, tryParse } from '../../relatedFiles';
import { expandCoordinates, type UnusablePom, readLineage, pomProperties } from './model';
import { type Coordinates, artifactWithVersion, artifactName, POM, type Pom } from './pomFile';

/** The modules of a build, by `group:artifact`. */
export type ModuleIndex = ReadonlyMap<string, readonly (Coordinates & { readonly file: string })[]>;

export const MODULE_INDEX: SharedSummary<ModuleIndex> = new Shared(indexModules);

/** Lists the pom at `context.file`, its modules and theirs. One that can't be read is reported on its own. */
function indexModules(context: ReadContext): ModuleIndex {
  const files = new Set([context.file]);
  const modules = [];
  for (const file of files) {
    const pom = workspacePom(context, file);
    if (pom && !(pom instanceof LensError)) {
      const lineage = readLineage(
        pom,
        (child) => parentByPath(context, child),
        () => [],
      );
      modules.push({ ...expandCoordinates(pom, pomProperties(pom, lineage)), file });
      for (const module of [pom, ...pom.profiles].flatMap((section) => section.modules)) {
        files.add(pomAt(file, module));
      }
    }
  }
  return indexBy(modules, (module) => [artifactName(module)]);
}

/** The pom at a parent's `relativePath`, if it is that parent. */
export function parentByPath(context: ReadContext, { file, parent }: Pom): Pom | UnusablePom | undefined {
  if (!parent?.relativePath) {
    return undefined;
  }
  const found = workspacePom(context, pomAt(file, parent.relativePath));
  if (found instanceof LensError) {
    return { cause: 'unreadable', id: artifactWithVersion(parent), reason: found.message };
  }
  // Maven 4 lets a module leave out its parent's coordinates.
  const isNamed = found && (!parent.artifactId || artifactName(found) === artifactName(parent));
  return isNamed && hasModuleVersion(found, parent.version) ? found : undefined;
}

/** A version that only the command line sets, such as `${revision}`, is taken to match. */
export function hasModuleVersion({ version }: Coordinates, wanted: string): boolean {
  if (!wanted || !version || `${wanted}${version}`.includes('$')) {
    return true;
  }
  return isInterval(wanted) ? isInInterval('Maven', version, wanted) : version === wanted;
}

export function workspacePom(context: ReadContext, file: string): Pom | LensError | undefined {
  return context.canRead(file) ? tryParse(context, file, POM) : undefined;
}

export function pomAt(from: string, written: string): string {
  const place = resolveFrom(from, written);
  return /\.(xml|pom)$/i.test(place) ? place : path.join(place, 'pom.xml');
}
