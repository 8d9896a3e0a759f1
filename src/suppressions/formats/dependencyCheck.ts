import { escapeRegExp } from 'es-toolkit';
import { LensError } from '../../base/errors';
import { isCveId } from '../../model/ids';
import type { TextEdit } from '../../base/span';
import { parseXml, type XmlElement } from '../../syntax/xml';
import { restamp, reviewsIn, stamp, withoutStamps } from '../dates';
import type { EntryCondition, Format, NewEntry, RawEntry } from '../format';
import {
  type Commented,
  commentedChildren,
  escapeXml,
  removeSpan,
  elementSeparator,
  setAttribute,
  elementTag,
  withComments,
} from '../../syntax/layout/elements';
import { applyEdits, insertAt, Lines, replace } from '../../syntax/layout/lines';
import { checkEntryLimit } from '../limits';
import { dependencyCheckPurl } from '../packages';
import { findUnknownKeys } from '../unknownKeys';
const MAX_IDS = 200;
const MAX_PATTERN_LENGTH = 5000;

/** An innermost group, or a class of plain digits. */
const CHOICE = /\((?:\?:)?([^()]*)\)|\[(\d+)\]/;

/** The ids that a regex spells out, as `CVE-2021-(44228|45046)` does. None if it can match others too. */
export function idsOfRegex(pattern: string): string[] {
  const open = pattern.length <= MAX_PATTERN_LENGTH ? [pattern] : [];
  const ids = new Set<string>();
  for (let steps = 0, next = open.pop(); next !== undefined; steps++, next = open.pop()) {
    if (steps > MAX_IDS * 10 || ids.size > MAX_IDS) {
      return [];
    }
    const choice = CHOICE.exec(next);
    if (choice) {
      const [before, after] = [next.slice(0, choice.index), next.slice(choice.index + choice[0].length)];
      const options = choice[1]?.split('|') ?? choice[2]?.split('') ?? [];
      open.push(...options.map((option) => before + option + after));
    } else {
      next.split('|').forEach((option) => ids.add(option.replace(/^\^|\$$|\\(?=[-:_])|\\[QE]/g, '')));
    }
  }
  return [...ids].every((id) => /^\w[\w:-]*$/.test(id)) ? [...ids].sort() : [];
}

const NAMESPACE = 'https://jeremylong.github.io/DependencyCheck/dependency-suppression.1.3.xsd';

const SCOPES = new Map<string, EntryCondition['on']>([
  ['packageUrl', 'purl'],
  ['gav', 'gav'],
  ['filePath', 'path'],
  ['sha1', 'unknown'],
]);

const CHILDREN = [
  ...SCOPES.keys(),
  ...['notes', 'cve', 'cpe', 'cwe', 'vulnerabilityName'],
  ...['cvssBelow', 'cvssV2Below', 'cvssV3Below', 'cvssV4Below'],
];

/** A `<suppress>`, which gives its notes, scope and expiry to everything that it lists. */
interface Rule extends Commented {
  /** The children that say what is suppressed. */
  readonly targets: readonly Commented[];
  readonly shared: Pick<RawEntry, 'reason' | 'reviews' | 'expires' | 'scope' | 'conditions' | 'unknownKeys'>;
}

function isRegex({ attributes }: XmlElement): boolean {
  return ['true', '1'].includes(attributes.regex ?? '');
}

function readIds(element: XmlElement): string[] {
  if (!['cve', 'vulnerabilityName'].includes(element.name) || !element.text) {
    return [];
  }
  return isRegex(element) ? idsOfRegex(element.text) : [element.text];
}

/** It names no id at all, or has a regex that is open-ended. */
function lacksId({ targets }: Rule): boolean {
  const idless = targets.filter(({ element }) => readIds(element).length === 0);
  return (
    idless.length === targets.length || idless.some(({ element }) => element.name === 'vulnerabilityName')
  );
}

function commentedText({ comments }: Commented): string {
  return comments.map(({ text }) => text).join(' ');
}

function rulesIn(lines: Lines, parent: XmlElement): Rule[] {
  return commentedChildren(lines, parent).flatMap((suppress) => {
    const { element } = suppress;
    if (element.name !== 'suppress') {
      return element.name === 'suppressionGroup' ? rulesIn(lines, element) : [];
    }
    const children = commentedChildren(lines, element);
    const isTarget = ({ element: { name } }: Commented): boolean => name !== 'notes' && !SCOPES.has(name);
    const notes = element.children.find(({ name }) => name === 'notes')?.text ?? '';
    const remarks = [suppress, ...children.filter((child) => !isTarget(child))].map(commentedText).join(' ');
    const until = element.attributes.until ?? parent.attributes.until;
    const conditions = element.children.flatMap((child): EntryCondition[][] => {
      const on = SCOPES.get(child.name);
      return on ? [[{ on, value: child.text, as: isRegex(child) ? 'regex' : undefined }]] : [];
    });
    const shared = {
      reason: notes || withoutStamps(remarks),
      reviews: reviewsIn(`${notes} ${remarks}`),
      expires: until === undefined ? undefined : { value: until, start: element.start },
      scope: conditions.flat().map(({ value }) => value),
      conditions,
      unknownKeys: [
        ...findUnknownKeys(Object.keys(element.attributes), ['until', 'base']),
        ...findUnknownKeys(parent.name === 'suppressionGroup' ? Object.keys(parent.attributes) : [], [
          'until',
          'base',
          'name',
        ]),
        ...findUnknownKeys(
          element.children.map(({ name }) => name),
          CHILDREN,
        ),
      ],
    };
    return { ...suppress, targets: children.filter(isTarget), shared };
  });
}

function readRule(lines: Lines, root: XmlElement, rule: Rule, target: Commented): RawEntry[] {
  const { element } = target;
  const ids = readIds(element);
  const isAlone = rule.targets.length === 1;
  const own = withComments(isAlone ? rule : target);
  // A comment above a rule often heads a whole section, so it goes only if it dates the rule.
  const removable = isAlone && reviewsIn(commentedText(rule)).length === 0 ? rule.element : own;
  return ids.map((value) => ({
    ...rule.shared,
    id: { ...element.content, value },
    reason: rule.shared.reason || withoutStamps(commentedText(target)),
    reviews: [...rule.shared.reviews, ...reviewsIn(commentedText(target))],
    isolate: () => (ids.length > 1 ? [spellOut(lines, target, ids)] : []),
    remove: () => [removeSpan(lines, removable)],
    comments: () =>
      [rule, ...(isAlone ? commentedChildren(lines, rule.element) : [target])]
        .flatMap(({ comments }) => comments)
        .filter(({ start }) => removable.start <= start && start < removable.end)
        .map(({ text }) => text),
    annotate: (comments) =>
      comments.map((text) => insertAt(own.start, `<!-- ${text} -->${elementSeparator(lines, own)}`)),
    review(day) {
      const moved = restamp(lines.text, own.start, own.end, day);
      return moved.length > 0 ? moved : [insertAt(element.end, ` <!-- ${stamp(day)} -->`)];
    },
    expire: (day) => [...requireSchema(lines.text, root, 1.2), ...expire(lines, rule, target, day)],
  }));
}

/** Turns a regex of several ids into an element for each. */
function spellOut(lines: Lines, target: Commented, ids: readonly string[]): TextEdit {
  const [span, tag] = [withComments(target), elementTag(lines.text, target.element)];
  const comments = target.comments.map(({ start, end }) => ` ${lines.text.slice(start, end)}`).join('');
  return replace(
    span,
    ids.map((id) => `<${tag}>${id}</${tag}>${comments}`).join(elementSeparator(lines, span)),
  );
}

/** The expiry belongs to the rule, so an id that shares its rule moves to a copy of it. */
function expire(lines: Lines, rule: Rule, target: Commented, day: string): TextEdit[] {
  const until = setAttribute(lines.text, rule.element, 'until', `${day}Z`);
  const others = rule.targets.filter((other) => other !== target);
  if (others.length === 0) {
    return [until];
  }
  const span = withComments(rule);
  const edits = [until, ...others.map((other) => removeSpan(lines, withComments(other)))];
  const copy = applyEdits(lines.text.slice(0, span.end), edits).slice(span.start);
  return [
    removeSpan(lines, withComments(target)),
    insertAt(span.end, (elementSeparator(lines, span) || lines.eol) + copy),
  ];
}

/** The scanner refuses a file that uses what its schema lacks, so an older file moves to a newer schema. */
function requireSchema(text: string, { namespace, start, content }: XmlElement, version: number): TextEdit[] {
  if (!namespace || Number(/(1\.\d)\.xsd$/.exec(namespace)?.[1] ?? 1) >= version) {
    return [];
  }
  const end = start + text.slice(start, content.start).lastIndexOf(namespace) + namespace.length;
  return [replace({ start, end }, text.slice(start, end).replaceAll(namespace, NAMESPACE))];
}

function parseRoot(text: string): XmlElement {
  const root = parseXml(text);
  if (root.name !== 'suppressions') {
    throw new LensError('bad-input', `Its root element is <${root.name}>, and should be <suppressions>.`);
  }
  return root;
}

/** Dependency-Check's XML. */
export const dependencyCheckSuppressions: Format = {
  read(text) {
    const [lines, root] = [new Lines(text), parseRoot(text)];
    const rules = rulesIn(lines, root);
    const entries: RawEntry[] = [];
    for (const rule of rules) {
      for (const target of rule.targets) {
        checkEntryLimit(entries.push(...readRule(lines, root, rule, target)));
      }
    }
    return { entries, rulesWithoutId: rules.filter(lacksId).length };
  },

  add(text, entries) {
    const [lines, root] = [new Lines(text), parseRoot(text)];
    const rootTag = elementTag(text, root);
    const prefix = rootTag.slice(0, -root.name.length);
    const element = (name: string, content: string, attributes = ''): string =>
      `${lines.indentStep}<${prefix}${name}${attributes}>${escapeXml(content)}</${prefix}${name}>`;
    const ruleOf = ({ id, reason, package: named }: NewEntry): string[] => {
      const purl = dependencyCheckPurl(named);
      return [
        `<${prefix}suppress>`,
        element('notes', reason),
        ...(purl ? [element('packageUrl', `^${escapeRegExp(purl)}@.*$`, ' regex="true"')] : []),
        element(isCveId(id) ? 'cve' : 'vulnerabilityName', id),
        `</${prefix}suppress>`,
      ];
    };
    const rules = entries
      .flatMap(ruleOf)
      .map((line) => lines.indentStep + line + lines.eol)
      .join('');
    const needsSchema = entries.some((entry) => !isCveId(entry.id) || dependencyCheckPurl(entry.package));
    const schema = needsSchema ? requireSchema(text, root, 1.3) : [];
    if (text[root.end - 2] === '/') {
      return [
        ...schema,
        replace({ start: root.end - 2, end: root.end }, `>${lines.eol}${rules}</${rootTag}>`),
      ];
    }
    const endTag = text.lastIndexOf('<', root.end - 1);
    const hasOwnLine = lines.startsLine(endTag);
    return [
      ...schema,
      insertAt(hasOwnLine ? lines.lineStart(endTag) : endTag, (hasOwnLine ? '' : lines.eol) + rules),
    ];
  },

  blank: () =>
    `<?xml version="1.0" encoding="UTF-8"?>\n<suppressions xmlns="${NAMESPACE}">\n</suppressions>\n`,
};
