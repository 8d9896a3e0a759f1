import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import { splitPath } from '../../../base/paths';
import type { Span } from '../../../base/span';
import type { ReadContext } from '../../readContext';
import type { Entry, Listing, ListingProblem } from '../../dependency';
import { MAX_PATH_LENGTH } from '../../limits';
import { toRequirement } from '../../variables';
import { Build } from './build';
import { dependencyCoordinates, type UnusablePom } from './model';
import { pomAt } from './modules';
import { artifactName, parsePom, type Pom, type PomDependency, type Profile } from './pomFile';
import { type Artifact, productionKeys, resolve } from './resolve';

/** Lists what `mvn dependency:tree` would, as far as the workspace and the local repository tell. */
export function readPom(text: string, context: ReadContext): Listing {
  // An archetype's pom is a template for other projects, and need not be XML. A build copies its pom too.
  if (/\barchetype-resources\/|\btarget\/classes\/META-INF\//.test(splitPath(context.file).join('/'))) {
    return { entries: [], isUnrelated: true };
  }
  const pom = parsePom(text, context.file);
  const build = new Build(context, pom);
  const model = build.modelFor(pom);
  const resolution = resolve(model, build);
  const production = productionKeys(resolution, model);
  const repository = context.maven()?.repository;

  const entries = [...resolution.artifacts].map(([key, artifact]): Entry => {
    const { dependency, version, parent, root } = artifact;
    const oldName = artifact.relocatedFrom && artifactName(artifact.relocatedFrom);
    const isOwn = build.findModule(dependencyCoordinates(dependency)) !== undefined;
    const isPublished = repository && dependency.version.origin?.file.startsWith(repository);
    return {
      name: artifactName(dependency),
      version,
      span: spanIn(pom, root),
      source: isOwn ? 'workspace' : dependency.scope === 'system' ? 'remote' : 'registry',
      requirement: isPublished ? undefined : toRequirement(dependency.version, pom.file),
      direct: !parent,
      dev: !production.has(key),
      path: pathTo(artifact),
      ...(oldName !== undefined && oldName !== artifactName(dependency) && { relocatedFrom: oldName }),
      keys: [key],
      needs: [...artifact.needs].map((needed) => ({ key: needed })),
    };
  });
  const unusablePoms = uniqBy([...model.unusablePoms, ...resolution.unusablePoms], ({ id }) => id);
  return {
    entries,
    listsAll: true,
    projectName: artifactName(pom),
    problems: [
      ...unusablePomProblems(pom, unusablePoms),
      ...profileProblems(pom, build),
      ...moduleProblems(pom, build, context),
    ],
  };
}

/** What is inherited is placed on the `<parent>`. */
function spanIn({ file, parent }: Pom, dependency: PomDependency | undefined): Span {
  return dependency?.file === file ? dependency.span : (parent?.span ?? { start: 0, end: 0 });
}

function pathTo(artifact: Artifact): string[] {
  const names: string[] = [];
  for (let step: Artifact | undefined = artifact; step; step = step.parent) {
    if (names.unshift(artifactName(step.dependency)) > MAX_PATH_LENGTH) {
      return [];
    }
  }
  return names;
}

/** One problem for each cause. */
function unusablePomProblems(pom: Pom, unusablePoms: readonly UnusablePom[]): ListingProblem[] {
  // A version is usually unknown because the pom that sets it is missing.
  const isMissingAny = unusablePoms.some(({ cause }) => cause === 'missing');
  return uniqBy(unusablePoms, ({ cause }) => cause)
    .filter(({ cause }) => cause !== 'no-version' || !isMissingAny)
    .map(({ cause, id, via, reason = '' }) => ({
      code: `maven-${cause}`,
      severity: 'warning',
      isUnread: true,
      span: spanIn(pom, via),
      artifact: id,
      others: unusablePoms.filter((unusable) => unusable.cause === cause).length - 1,
      reason,
      command: cause === 'missing' ? 'mvn dependency:resolve' : undefined,
    }));
}

/** A search of the folders finds every other module. */
function moduleProblems(pom: Pom, build: Build, context: ReadContext): ListingProblem[] {
  const modules = [pom, ...build.activeProfiles(pom, pom)].flatMap((section) => section.modules);
  const unread = modules.filter((module) => {
    const { dir, base } = path.parse(pomAt(pom.file, module));
    return !module.includes('$') && !(base === 'pom.xml' && context.list(dir).includes(base));
  });
  return unread.length > 0
    ? [{ code: 'maven-modules-unread', severity: 'warning', isUnread: true, modules: unread }]
    : [];
}

/** A parent reports its own profiles, but only a child knows which of their properties it takes versions from. */
function profileProblems(pom: Pom, build: Build): ListingProblem[] {
  const { poms } = build.findLineage(pom);
  const versions = poms
    .flatMap((each) => [...each.dependencies, ...each.managed])
    .map(({ version }) => version.text)
    .join();
  const skipped = poms
    .filter((each) => each === pom || build.findModule(each))
    .flatMap((owner) => {
      const changesPackages = ({ dependencies, managed, properties }: Profile): boolean =>
        (owner === pom && dependencies.length + managed.length > 0) ||
        [...properties.keys()].some((name) => versions.includes(`\${${name}}`));
      const active = new Set(build.activeProfiles(owner, pom));
      return owner.profiles.filter((profile) => !active.has(profile) && changesPackages(profile));
    });
  const [first] = skipped;
  return first
    ? [
        {
          code: 'maven-profiles-inactive',
          severity: 'note',
          isUnread: true,
          span: pom.profiles.includes(first) ? first.span : spanIn(pom, undefined),
          profiles: skipped.map(({ id }) => id),
        },
      ]
    : [];
}
