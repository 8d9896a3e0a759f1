import type { TextEdit } from '../../base/span';
import { childText } from '../../ecosystems/maven/pom/pomFile';
import { escapeXml, elementTag } from '../../syntax/layout/elements';
import { insertAt, Lines, replace } from '../../syntax/layout/lines';
import { elementsAt, parseXml, type XmlElement } from '../../syntax/xml';

/** Sets an artifact's version in a pom: where the pom has one for it, or else in `dependencyManagement`. */
export function addManagedDependency(text: string, name: string, version: string): TextEdit[] {
  const lines = new Lines(text);
  const project = parseXml(text);
  const [groupId = '', artifactId = ''] = name.split(':');
  const [management] = elementsAt(project, 'dependencyManagement');
  const [list] = elementsAt(project, 'dependencyManagement', 'dependencies');
  const [own] = elementsAt(project, 'dependencies');
  const named = (parent: XmlElement | undefined): XmlElement[] =>
    (parent?.children ?? []).filter(
      (each) => childText(each, 'groupId') === groupId && childText(each, 'artifactId') === artifactId,
    );
  const written = [...named(own), ...named(list)].flatMap((each) => elementsAt(each, 'version'));
  if (written.length > 0) {
    return written.map(({ content }) => replace(content, version));
  }
  const field = (tag: string, value: string): string => `<${tag}>${escapeXml(value)}</${tag}>`;
  const [unversioned] = named(list);
  if (unversioned) {
    return [addChild(lines, unversioned, [field('version', version)])];
  }
  const fields = Object.entries({ groupId, artifactId, version }).map(([tag, value]) => field(tag, value));
  const entry = wrap(lines, 'dependency', fields);
  if (list) {
    return [addChild(lines, list, entry)];
  }
  const newList = wrap(lines, 'dependencies', entry);
  return [
    management
      ? addChild(lines, management, newList)
      : addChild(lines, project, wrap(lines, 'dependencyManagement', newList), own),
  ];
}

/** Adds a `PackageReference` or a `PackageVersion` to an MSBuild file, beside the others. */
export function addPackageItem(text: string, type: string, name: string, version: string | null): TextEdit[] {
  const lines = new Lines(text);
  const project = parseXml(text);
  const groups = elementsAt(project, 'ItemGroup').filter(({ attributes }) => !attributes.Condition);
  const items = groups.flatMap((group) => elementsAt(group, type));
  if (items.some(({ attributes }) => attributes.Include?.toLowerCase() === name.toLowerCase())) {
    return [];
  }
  const quoted = (value: string): string => `"${escapeXml(value).replaceAll('"', '&quot;')}"`;
  const item = [`<${type} Include=${quoted(name)}${version ? ` Version=${quoted(version)}` : ''} />`];
  const group = groups.find((each) => elementsAt(each, type).length > 0);
  return [group ? addChild(lines, group, item) : addChild(lines, project, wrap(lines, 'ItemGroup', item))];
}

function wrap({ indentStep }: Lines, tag: string, content: readonly string[]): string[] {
  return [`<${tag}>`, ...content.map((line) => indentStep + line), `</${tag}>`];
}

/** @param before The child that it goes above. Without one it goes last. */
function addChild(lines: Lines, parent: XmlElement, child: readonly string[], before?: XmlElement): TextEdit {
  const { text, eol } = lines;
  const outer = lines.indentAt(parent.start);
  const sibling = before ?? parent.children.at(-1);
  const indent =
    sibling && lines.startsLine(sibling.start) ? lines.indentAt(sibling.start) : outer + lines.indentStep;
  const added = child.map((line) => eol + indent + line).join('');
  if (text.startsWith('/>', parent.end - 2)) {
    return replace(
      { start: parent.end - 2, end: parent.end },
      `>${added}${eol}${outer}</${elementTag(text, parent)}>`,
    );
  }
  const previous = before && parent.children[parent.children.indexOf(before) - 1];
  const end = previous ? previous.end : text.slice(0, parent.content.end).trimEnd().length;
  // A comment after the previous element stays on its line.
  const isLineEnd = /^\s*(?:<!--(?:(?!-->).)*-->\s*)?$/.test(text.slice(end, lines.lineEnd(end)));
  return insertAt(isLineEnd ? lines.lineEnd(end) : end, isLineEnd ? added : added + eol + outer);
}
