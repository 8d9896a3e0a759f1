import type { Span } from '../../../base/span';
import { elementsAt, parseXml, type XmlElement } from '../../../syntax/xml';
import { Shared, type SharedParser } from '../../readContext';
import { notThisFormat } from '../../dependency';
import { elementValue, type VariableValue } from '../../variables';

export interface Coordinates {
  readonly groupId: string;
  readonly artifactId: string;
  readonly version: string;
}

/** A `<dependency>`. What it leaves out is empty. */
export interface PomDependency {
  readonly groupId: string;
  readonly artifactId: string;
  readonly version: VariableValue;
  readonly type: string;
  readonly classifier: string;
  readonly scope: string;
  readonly optional: string;
  /** Each is `group:artifact`, where either may be `*`. */
  readonly exclusions: readonly string[];
  /** The pom that declares it, and where that names it. */
  readonly file: string;
  readonly span: Span;
}

/** What both a project and a profile can declare. */
export interface PomSection {
  readonly properties: ReadonlyMap<string, VariableValue>;
  readonly dependencies: readonly PomDependency[];
  readonly managed: readonly PomDependency[];
  readonly modules: readonly string[];
}

export interface Profile extends PomSection {
  readonly id: string;
  readonly activation?: XmlElement;
  readonly span: Span;
}

export interface PomParent extends Coordinates {
  readonly relativePath: string;
  readonly span: Span;
}

/** One file as it is written, apart from the group and version that it takes from its `<parent>`. */
export interface Pom extends PomSection, Coordinates {
  readonly file: string;
  readonly parent?: PomParent;
  readonly profiles: readonly Profile[];
  /** Where the artifact has moved to. An empty part stays the same. */
  readonly relocation?: Coordinates;
}

export const POM: SharedParser<Pom> = new Shared(parsePom);

export function parsePom(text: string, file: string): Pom {
  const project = parseXml(text);
  if (project.name !== 'project') {
    throw notThisFormat('a Maven project', '<project> element');
  }
  const [parentElement] = elementsAt(project, 'parent');
  const [relocation] = elementsAt(project, 'distributionManagement', 'relocation');
  const parent = parentElement && {
    ...readCoordinates(parentElement),
    relativePath: elementsAt(parentElement, 'relativePath')[0]?.text ?? '../pom.xml',
    span: spanOfChild(parentElement, 'artifactId'),
  };
  const { groupId, artifactId, version } = readCoordinates(project);
  return {
    ...readSection(project, file),
    file,
    groupId: groupId || (parent?.groupId ?? ''),
    artifactId,
    version: version || (parent?.version ?? ''),
    parent,
    profiles: elementsAt(project, 'profiles', 'profile').map((profile) => ({
      ...readSection(profile, file),
      id: childText(profile, 'id'),
      activation: elementsAt(profile, 'activation')[0],
      span: spanOfChild(profile, 'id'),
    })),
    relocation: relocation && readCoordinates(relocation),
  };
}

/** The package's name in OSV. */
export function artifactName({ groupId, artifactId }: Omit<Coordinates, 'version'>): string {
  return `${groupId}:${artifactId}`;
}

export function artifactWithVersion(coordinates: Coordinates): string {
  return `${artifactName(coordinates)}:${coordinates.version}`;
}

export function childText(element: XmlElement, ...path: string[]): string {
  return elementsAt(element, ...path)[0]?.text ?? '';
}

function spanOfChild(element: XmlElement, name: string): Span {
  return (elementsAt(element, name)[0] ?? element).content;
}

function readCoordinates(element: XmlElement): Coordinates {
  return {
    groupId: childText(element, 'groupId'),
    artifactId: childText(element, 'artifactId'),
    version: childText(element, 'version'),
  };
}

function readSection(element: XmlElement, file: string): PomSection {
  const dependenciesAt = (...path: string[]): PomDependency[] =>
    elementsAt(element, ...path, 'dependencies', 'dependency').map((each) => readPomDependency(each, file));
  return {
    properties: new Map(
      elementsAt(element, 'properties')
        .flatMap(({ children }) => children)
        .map((property) => [property.name, elementValue(file, property)]),
    ),
    dependencies: dependenciesAt(),
    managed: dependenciesAt('dependencyManagement'),
    modules: [
      ...elementsAt(element, 'modules', 'module'),
      ...elementsAt(element, 'subprojects', 'subproject'),
    ].map(({ text }) => text),
  };
}

function readPomDependency(element: XmlElement, file: string): PomDependency {
  const [version] = elementsAt(element, 'version');
  return {
    ...readCoordinates(element),
    version: version ? elementValue(file, version) : { text: '' },
    type: childText(element, 'type') || 'jar',
    classifier: childText(element, 'classifier'),
    scope: childText(element, 'scope'),
    optional: childText(element, 'optional'),
    exclusions: elementsAt(element, 'exclusions', 'exclusion').map((each) =>
      artifactName(readCoordinates(each)),
    ),
    file,
    span: spanOfChild(element, 'artifactId'),
  };
}
