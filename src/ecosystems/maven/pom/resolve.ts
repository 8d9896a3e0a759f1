import { append } from '../../../base/lists';
import { exactIntervalVersion, isInInterval, isInterval } from '../../intervals';
import { checkDependencyCount } from '../../limits';
import { dependencyCoordinates, type UnusablePom, isUnusable, dependencyKey, type Model } from './model';
import { type Coordinates, artifactWithVersion, artifactName, type PomDependency } from './pomFile';

const MAX_RELOCATIONS = 10;
const MAX_RANGE_PASSES = 10;

/** These archives hold their own dependencies, so Maven adds none for them. */
const BUNDLING_TYPES = ['war', 'ear', 'rar', 'par'];

export interface ModelSource {
  findModel(coordinates: Coordinates): Model | UnusablePom;
  /** The versions that are on this machine, highest first. */
  listVersions(artifact: Coordinates): readonly string[];
}

/** One line of `mvn dependency:tree`. */
export interface Artifact {
  /** What was asked for, if that has moved. */
  readonly relocatedFrom?: PomDependency;
  /** After management and relocation. */
  readonly dependency: PomDependency;
  /** Null if it is unknown. */
  readonly version: string | null;
  /** The project's dependency that brings it in. */
  readonly root: PomDependency;
  /** Missing for a direct dependency. */
  readonly parent?: Artifact;
  /** The keys of what it depends on, whichever version of them won. */
  readonly needs: Set<string>;
}

export interface MavenResolution {
  /** By `dependencyKey`, nearest first. */
  readonly artifacts: ReadonlyMap<string, Artifact>;
  readonly unusablePoms: readonly UnusablePom[];
}

interface Request {
  readonly relocatedFrom?: PomDependency;
  readonly dependency: PomDependency;
  readonly parent?: Artifact;
  readonly exclusions: ReadonlySet<string>;
  /** A range rules out its version. It is used only if no other request for the artifact turns up. */
  readonly isFallback?: boolean;
}

/** Picks a version of each artifact as Maven does: the nearest wins, unless a range rules it out. */
export function resolve(project: Model, source: ModelSource): MavenResolution {
  const ranges = new Map<string, string[]>();
  let pass = new Pass(project, source, ranges);
  for (let count = 1; pass.hasNewRange && count < MAX_RANGE_PASSES; count++) {
    pass = new Pass(project, source, ranges);
  }
  return pass;
}

/** One breadth-first walk of the graph. */
class Pass implements MavenResolution {
  readonly artifacts = new Map<string, Artifact>();
  readonly unusablePoms: UnusablePom[] = [];
  /** A range turned up that excludes a version that had already won. */
  hasNewRange = false;
  private queue: Request[];
  private readonly fallbacks: Request[] = [];

  constructor(
    private readonly project: Model,
    private readonly source: ModelSource,
    private readonly ranges: Map<string, string[]>,
  ) {
    this.queue = project.dependencies.map((dependency) => ({ dependency, exclusions: new Set() }));
    while (this.queue.length > 0) {
      for (const request of this.queue) {
        this.visit(request, request.parent?.root ?? request.dependency, 0);
      }
      this.queue = this.fallbacks.splice(0);
    }
  }

  private visit(request: Request, root: PomDependency, relocations: number): void {
    const { parent, exclusions } = request;
    if (parent && isExcluded(request.dependency, exclusions)) {
      return;
    }
    const dependency = parent ? this.manage(request.dependency) : request.dependency;
    const key = dependencyKey(dependency);
    const winner = this.artifacts.get(key);
    if (winner) {
      parent?.needs.add(key);
      this.noteRange(key, dependency, winner);
      return;
    }
    const version = this.findVersion(key, dependency);
    if (version && !request.isFallback && !this.fits(key, version)) {
      this.fallbacks.push({ ...request, isFallback: true });
      return;
    }
    const model = this.findModel(dependency, version);
    const moved = model && !isUnusable(model) ? relocate(dependency, model) : undefined;
    if (moved && relocations < MAX_RELOCATIONS) {
      const relocatedFrom = request.relocatedFrom ?? dependency;
      this.visit({ ...request, dependency: moved, relocatedFrom }, root, relocations + 1);
      return;
    }
    const artifact: Artifact = {
      dependency,
      version,
      root,
      parent,
      needs: new Set(),
      relocatedFrom: request.relocatedFrom,
    };
    parent?.needs.add(key);
    checkDependencyCount(this.artifacts.set(key, artifact).size);
    if (model) {
      const unusablePoms = isUnusable(model) ? [model] : model.unusablePoms;
      const cycle: UnusablePom[] = moved
        ? [{ cause: 'cycle', id: artifactWithVersion(dependencyCoordinates(moved)) }]
        : [];
      this.unusablePoms.push(...[...unusablePoms, ...cycle].map((unusable) => ({ ...unusable, via: root })));
      this.enqueue(artifact, isUnusable(model) ? [] : model.dependencies, exclusions);
    }
  }

  private enqueue(
    parent: Artifact,
    children: readonly PomDependency[],
    inherited: ReadonlySet<string>,
  ): void {
    const own = parent.dependency.exclusions;
    const exclusions = own.length > 0 ? new Set([...inherited, ...own]) : inherited;
    for (const dependency of BUNDLING_TYPES.includes(parent.dependency.type) ? [] : children) {
      if (dependency.optional !== 'true' && !['test', 'provided'].includes(dependency.scope)) {
        this.queue.push({ dependency, parent, exclusions });
      }
    }
  }

  /** The project's `dependencyManagement` overrides what a transitive dependency declares. */
  private manage(dependency: PomDependency): PomDependency {
    const managed = this.project.managed.get(dependencyKey(dependency));
    if (!managed) {
      return dependency;
    }
    return {
      ...dependency,
      version: managed.version.text ? managed.version : dependency.version,
      scope: managed.scope || dependency.scope,
      exclusions: [...dependency.exclusions, ...managed.exclusions],
    };
  }

  private findVersion(key: string, dependency: PomDependency): string | null {
    const written = dependency.version.text;
    const exact = artifactName(dependency).includes('$') ? null : exactIntervalVersion(written);
    if (exact || !isInterval(written)) {
      return exact;
    }
    const allowed = this.source
      .listVersions(dependencyCoordinates(dependency))
      .filter((version) => isInInterval('Maven', version, written));
    return allowed.find((version) => this.fits(key, version)) ?? allowed[0] ?? null;
  }

  private fits(key: string, version: string): boolean {
    return (this.ranges.get(key) ?? []).every((range) => isInInterval('Maven', version, range));
  }

  private findModel(dependency: PomDependency, version: string | null): Model | UnusablePom | undefined {
    const coordinates = dependencyCoordinates(dependency);
    if (dependency.scope === 'system') {
      return undefined;
    }
    // A module of the build is found even without a version.
    const model = this.source.findModel({ ...coordinates, version: version ?? coordinates.version });
    const hasNoVersion = version === null && !isInterval(coordinates.version) && isUnusable(model);
    return hasNoVersion ? { cause: 'no-version', id: artifactName(coordinates) } : model;
  }

  private noteRange(key: string, { version: { text: range } }: PomDependency, { version }: Artifact): void {
    if (version && isInterval(range) && !this.ranges.get(key)?.includes(range)) {
      append(this.ranges, key, range);
      this.hasNewRange ||= !isInInterval('Maven', version, range);
    }
  }
}

function isExcluded({ groupId, artifactId }: PomDependency, exclusions: ReadonlySet<string>): boolean {
  return [`${groupId}:${artifactId}`, `${groupId}:*`, `*:${artifactId}`, '*:*'].some((each) =>
    exclusions.has(each),
  );
}

function relocate(dependency: PomDependency, { relocation }: Model): PomDependency | undefined {
  if (!relocation) {
    return undefined;
  }
  const moved = {
    ...dependency,
    groupId: relocation.groupId || dependency.groupId,
    artifactId: relocation.artifactId || dependency.artifactId,
    version: relocation.version ? { text: relocation.version } : dependency.version,
  };
  return artifactWithVersion(dependencyCoordinates(moved)) ===
    artifactWithVersion(dependencyCoordinates(dependency))
    ? undefined
    : moved;
}

/** The keys of the artifacts that are needed outside tests. */
export function productionKeys({ artifacts }: MavenResolution, { managed }: Model): Set<string> {
  // A direct dependency's scope is final, and so is a managed one. Any other is inherited.
  const fixedScope = (key: string): string => {
    const artifact = artifacts.get(key);
    return artifact?.parent
      ? (managed.get(key)?.scope ?? '')
      : (artifact?.dependency.scope ?? '') || 'compile';
  };
  const keys = new Set([...artifacts.keys()].filter((key) => !['', 'test'].includes(fixedScope(key))));
  for (const key of keys) {
    for (const needed of artifacts.get(key)?.needs ?? []) {
      if (fixedScope(needed) !== 'test') {
        keys.add(needed);
      }
    }
  }
  return keys;
}
