import { elementsAt, parseXml, type XmlElement } from '../../syntax/xml';
import { type Entry, type Listing, notThisFormat, type Requirement } from '../dependency';

const REFERENCE = /\$\{([^${}]+)\}/g;

/** Properties may refer to each other in a circle, or double at each step. What is left open is not checked. */
const MAX_PROPERTY_DEPTH = 10;
const MAX_VALUE_LENGTH = 1000;

/** Reads this file alone: a version that a parent or an imported BOM sets is unknown. */
export function readPom(text: string): Listing {
  const project = parseXml(text);
  if (project.name !== 'project') {
    throw notThisFormat('a Maven project', '<project> element');
  }
  const own = new Properties(project, project);
  const managed = new Map(
    elementsAt(project, 'dependencyManagement', 'dependencies', 'dependency').map((each) => [
      own.nameOf(each),
      each,
    ]),
  );
  const entries = [project, ...elementsAt(project, 'profiles', 'profile')].flatMap((scope) => {
    const properties = scope === project ? own : new Properties(project, scope);
    return [
      ...elementsAt(scope, 'dependencies', 'dependency'),
      ...elementsAt(scope, 'dependencyManagement', 'dependencies', 'dependency'),
    ].map((dependency): Entry => {
      const name = properties.nameOf(dependency);
      const written = child(dependency, 'version') ?? child(managed.get(name), 'version');
      const version = properties.expand(written);
      const isOwn = /^\$\{(project|pom)\.version\}$/.test(written?.text ?? '') && name.startsWith(own.group);
      return {
        name,
        version:
          /^\[?(?!LATEST$|RELEASE$)(\w[\w.+-]*)\]?$/.exec(name.includes('$') ? '' : version)?.[1] ?? null,
        span: (child(dependency, 'artifactId') ?? dependency).content,
        source: isOwn ? 'workspace' : child(dependency, 'systemPath') ? 'remote' : 'registry',
        requirement: properties.definitionOf(written),
      };
    });
  });
  return { entries };
}

function child(element: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return element && elementsAt(element, ...path)[0];
}

class Properties {
  private readonly declared: Map<string, XmlElement>;

  /** @param scope The project, or a profile whose properties win over the project's. */
  constructor(
    private readonly project: XmlElement,
    scope: XmlElement,
  ) {
    const elements = [project, scope]
      .flatMap((each) => elementsAt(each, 'properties'))
      .flatMap(({ children }) => children);
    this.declared = new Map(elements.map((element) => [element.name, element]));
  }

  get group(): string {
    return this.expand(this.lookUp('project.groupId'));
  }

  nameOf(dependency: XmlElement): string {
    return `${this.expand(child(dependency, 'groupId'))}:${this.expand(child(dependency, 'artifactId'))}`;
  }

  expand(element: XmlElement | undefined): string {
    let value = element?.text ?? '';
    for (let depth = 0; depth < MAX_PROPERTY_DEPTH && value.length < MAX_VALUE_LENGTH; depth++) {
      value = value.replace(REFERENCE, (reference, name: string) => this.lookUp(name)?.text ?? reference);
    }
    return value.slice(0, MAX_VALUE_LENGTH);
  }

  /** Where a version is written out: in its own element, or in the property that it refers to. */
  definitionOf(version: XmlElement | undefined): Requirement | undefined {
    let element = version;
    for (let depth = 0; element && depth < MAX_PROPERTY_DEPTH; depth++) {
      const { text: value, content } = element;
      if (!value.includes('$')) {
        return value && value.length === content.end - content.start ? { value, ...content } : undefined;
      }
      element = this.declared.get(/^\$\{([^${}]+)\}$/.exec(value)?.[1] ?? '');
    }
    return undefined;
  }

  private lookUp(name: string): XmlElement | undefined {
    const path = name.replace(/^(project|pom)\./, '').split('.');
    return this.declared.get(name) ?? child(this.project, ...path) ?? child(this.project, 'parent', ...path);
  }
}
