import type { Span } from '../../base/span';
import { attributeSpan, parseXml, type XmlElement } from '../../syntax/xml';
import { Shared, type SharedParser } from '../readContext';
import { notThisFormat } from '../dependency';
import { elementValue, type VariableValue } from '../variables';

/** Each is looked up in the start tag. Real items have under 10. */
const MAX_ATTRIBUTES = 50;

interface Conditional {
  /** Its own and those of the groups around it. */
  readonly conditions: readonly string[];
}

export interface Property extends Conditional {
  readonly kind: 'property';
  /** In lower case, as all names here: MSBuild ignores case. */
  readonly name: string;
  readonly value: VariableValue;
}

export interface Import extends Conditional {
  readonly kind: 'import';
  readonly project: string;
  readonly span: Span;
}

export interface Item extends Conditional {
  readonly kind: 'item';
  readonly type: string;
  /** Its attributes and child elements. */
  readonly metadata: ReadonlyMap<string, VariableValue>;
  readonly span: Span;
}

export interface MsbuildFile {
  readonly file: string;
  /** That of the root element's name. */
  readonly span: Span;
  readonly statements: readonly (Property | Import | Item)[];
}

export const MSBUILD_FILE: SharedParser<MsbuildFile> = new Shared(parseMsbuildFile);

/** Reads a project, `.props` or `.targets` file. Of its items, it keeps only those about packages. */
export function parseMsbuildFile(text: string, file: string): MsbuildFile {
  const root = parseXml(text);
  if (root.name !== 'Project') {
    throw notThisFormat('an MSBuild file', '<Project> element');
  }
  const statementsIn = (parent: XmlElement, outer: readonly string[]): MsbuildFile['statements'] =>
    parent.children.flatMap((element): MsbuildFile['statements'] => {
      const { Condition: condition, Project: project, Sdk: sdk } = element.attributes;
      const own = element.name === 'Otherwise' ? otherwiseConditions(parent) : [condition ?? ''];
      const conditions = [...outer, ...own];
      const name = element.name.toLowerCase();
      if (parent.name === 'PropertyGroup') {
        return [{ kind: 'property', name, value: elementValue(file, element), conditions }];
      }
      if (parent.name === 'ItemGroup') {
        return /^(globalpackagereference|packagereference|packageversion|reference)$/.test(name)
          ? [{ kind: 'item', type: name, conditions, ...readItem(text, file, element) }]
          : [];
      }
      if (name === 'import' && project && !sdk) {
        return [
          {
            kind: 'import',
            project,
            span: attributeSpan(text, element, 'Project') ?? element.content,
            conditions,
          },
        ];
      }
      // Only MSBuild can tell whether a target runs.
      return name === 'target'
        ? statementsIn(element, ['$(TargetRuns)']).filter(({ kind }) => kind === 'item')
        : statementsIn(element, conditions);
    });
  const span = { start: root.start + 1, end: root.start + 1 + root.name.length };
  return { file, span, statements: statementsIn(root, []) };
}

function otherwiseConditions({ children }: XmlElement): string[] {
  return children.flatMap(({ attributes: { Condition } }) => (Condition ? [`!(${Condition})`] : []));
}

function readItem(text: string, file: string, element: XmlElement): Pick<Item, 'metadata' | 'span'> {
  const metadata = new Map(
    element.children.map((child) => [child.name.toLowerCase(), elementValue(file, child)]),
  );
  for (const name of Object.keys(element.attributes).slice(0, MAX_ATTRIBUTES)) {
    metadata.set(name.toLowerCase(), attributeValue(text, file, element, name));
  }
  const span = attributeSpan(text, element, 'Include') ?? attributeSpan(text, element, 'Update');
  return { metadata, span: span ?? element.content };
}

export function attributeValue(text: string, file: string, element: XmlElement, name: string): VariableValue {
  const [value, span] = [element.attributes[name]?.trim() ?? '', attributeSpan(text, element, name)];
  const isLiteral = span && text.slice(span.start, span.end) === value;
  return { text: value, origin: isLiteral ? { file, start: span.start } : undefined };
}
