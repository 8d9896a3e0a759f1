import { type VariableValue, Variables } from '../../variables';
import {
  type Coordinates,
  artifactWithVersion,
  artifactName,
  type Pom,
  type PomDependency,
  type PomSection,
} from './pomFile';

/** For a chain of parents, and for BOMs that import BOMs. Real ones have under 10 levels. */
const MAX_POM_DEPTH = 50;

/** A pom that is needed and can't be used. */
export interface UnusablePom {
  readonly cause: 'missing' | 'no-version' | 'unreadable' | 'cycle' | 'too-deep';
  /** `group:artifact:version`. */
  readonly id: string;
  /** Why it is unreadable. */
  readonly reason?: string;
  /** The import or dependency that asks for it. Missing for a parent. */
  readonly via?: PomDependency;
}

/** A pom with its active profiles and all that it inherits and imports: Maven's "effective POM". */
export interface Model extends Coordinates {
  readonly dependencies: readonly PomDependency[];
  /** By `dependencyKey`. */
  readonly managed: ReadonlyMap<string, PomDependency>;
  readonly relocation?: Coordinates;
  readonly unusablePoms: readonly UnusablePom[];
}

/** A pom and its parents. */
export interface Lineage {
  /** The pom itself first. */
  readonly poms: readonly Pom[];
  /** For each of them: the pom, then its active profiles. */
  readonly levels: readonly (readonly PomSection[])[];
  readonly unusablePoms: readonly UnusablePom[];
}

export function isUnusable(found: Pom | Model | UnusablePom): found is UnusablePom {
  return 'cause' in found;
}

/** The types that only name a kind of jar, each with the classifier that it implies. */
const JAR_TYPES = new Map([
  ['test-jar', 'tests'],
  ['ejb-client', 'client'],
  ['java-source', 'sources'],
  ['javadoc', 'javadoc'],
  ['ejb', ''],
  ['maven-plugin', ''],
]);

/** A build has one version for each key. */
export function dependencyKey(dependency: PomDependency): string {
  const { type, classifier } = dependency;
  const implied = JAR_TYPES.get(type);
  return [artifactName(dependency), implied === undefined ? type : 'jar', classifier || implied].join(':');
}

export function dependencyCoordinates({ groupId, artifactId, version }: PomDependency): Coordinates {
  return { groupId, artifactId, version: version.text };
}

export function readLineage(
  pom: Pom,
  findParent: (child: Pom) => Pom | UnusablePom | undefined,
  listProfiles: (pom: Pom) => readonly PomSection[],
): Lineage {
  const chain: Pom[] = [];
  let next: Pom | UnusablePom | undefined = pom;
  while (next && !isUnusable(next)) {
    const { file }: Pom = next;
    if (chain.some((each) => each.file === file)) {
      next = { cause: 'cycle', id: artifactWithVersion(next) };
    } else if (chain.length === MAX_POM_DEPTH) {
      next = { cause: 'too-deep', id: artifactWithVersion(next) };
    } else {
      chain.push(next);
      next = findParent(next);
    }
  }
  return {
    poms: chain,
    levels: chain.map((each) => [each, ...listProfiles(each)]),
    unusablePoms: next ? [next] : [],
  };
}

/** A pom's properties. They also apply to what it inherits, so a child can override its parent's versions. */
export function pomProperties(
  pom: Pom,
  { levels }: Lineage,
  overrides?: ReadonlyMap<string, VariableValue>,
): Variables {
  const sections = levels.toReversed().flat();
  const fields = new Map<string, string | undefined>(
    (['groupId', 'artifactId', 'version'] as const).flatMap((field) => [
      [field, pom[field]],
      [`parent.${field}`, pom.parent?.[field]],
    ]),
  );
  const fieldValue = (name: string): VariableValue | undefined => {
    const text = fields.get(name);
    return text ? { text } : undefined;
  };
  return new Variables(
    /\$\{([^${}]+)\}/g,
    (name) =>
      fieldValue(/^(?:project|pom)\.(.*)/.exec(name)?.[1] ?? '') ??
      overrides?.get(name) ??
      sections.findLast(({ properties }) => properties.has(name))?.properties.get(name) ??
      fieldValue(name),
  );
}

export function expandCoordinates(written: Coordinates, properties: Variables): Coordinates {
  const expand = (text: string): string => properties.expand({ text }).text;
  return {
    groupId: expand(written.groupId),
    artifactId: expand(written.artifactId),
    version: expand(written.version),
  };
}

export function buildModel(
  pom: Pom,
  lineage: Lineage,
  properties: Variables,
  importBom: (bom: Coordinates) => Model | UnusablePom,
): Model {
  const inherited = (list: 'dependencies' | 'managed'): Map<string, PomDependency> =>
    inherit(
      lineage.levels.map((level) =>
        level.flatMap((section) => section[list]).map((each) => interpolate(each, properties)),
      ),
    );
  const managed = inherited('managed');
  const imports = [...managed.values()].filter(({ scope, type }) => scope === 'import' && type === 'pom');
  imports.forEach((each) => managed.delete(dependencyKey(each)));
  const unusablePoms = new Map(lineage.unusablePoms.map((unusable) => [unusable.id, unusable]));
  for (const via of imports) {
    const bom = importBom(dependencyCoordinates(via));
    (isUnusable(bom) ? [bom] : bom.unusablePoms).forEach((unusable) =>
      unusablePoms.set(unusable.id, { ...unusable, via }),
    );
    if (!isUnusable(bom)) {
      addMissing(managed, bom.managed);
    }
  }
  return {
    ...expandCoordinates(pom, properties),
    dependencies: [...inherited('dependencies')].map(([key, each]) => withDefaults(each, managed.get(key))),
    managed,
    relocation: pom.relocation && expandCoordinates(pom.relocation, properties),
    unusablePoms: [...unusablePoms.values()],
  };
}

/** A child's declarations come before its parent's, and win. Within one pom, the last one wins. */
function inherit(levels: readonly (readonly PomDependency[])[]): Map<string, PomDependency> {
  const merged = new Map<string, PomDependency>();
  for (const level of levels) {
    addMissing(merged, new Map(level.map((dependency) => [dependencyKey(dependency), dependency])));
  }
  return merged;
}

function addMissing(target: Map<string, PomDependency>, source: ReadonlyMap<string, PomDependency>): void {
  for (const [key, dependency] of source) {
    if (!target.has(key)) {
      target.set(key, dependency);
    }
  }
}

function interpolate(dependency: PomDependency, properties: Variables): PomDependency {
  const expand = (text: string): string => (text.includes('$') ? properties.expand({ text }).text : text);
  return {
    ...dependency,
    groupId: expand(dependency.groupId),
    artifactId: expand(dependency.artifactId),
    version: properties.expand(dependency.version),
    type: expand(dependency.type),
    classifier: expand(dependency.classifier),
    scope: expand(dependency.scope),
    optional: expand(dependency.optional),
    exclusions: dependency.exclusions.map(expand),
  };
}

/** A pom's `dependencyManagement` only fills in what its own dependencies leave out. */
function withDefaults(dependency: PomDependency, managed: PomDependency | undefined): PomDependency {
  if (!managed) {
    return dependency;
  }
  return {
    ...dependency,
    version: dependency.version.text ? dependency.version : managed.version,
    scope: dependency.scope || managed.scope,
    exclusions: dependency.exclusions.length > 0 ? dependency.exclusions : managed.exclusions,
  };
}

/** Builds each model once, and ends a cycle of imports. */
export class ModelCache {
  private readonly models = new Map<string, Model>();
  private readonly open = new Set<string>();

  constructor(private readonly build: (pom: Pom) => Model) {}

  get(pom: Pom): Model | UnusablePom {
    const known = this.models.get(pom.file);
    if (known) {
      return known;
    }
    if (this.open.has(pom.file) || this.open.size === MAX_POM_DEPTH) {
      return { cause: this.open.has(pom.file) ? 'cycle' : 'too-deep', id: artifactWithVersion(pom) };
    }
    this.open.add(pom.file);
    try {
      const model = this.build(pom);
      this.models.set(pom.file, model);
      return model;
    } finally {
      this.open.delete(pom.file);
    }
  }
}
