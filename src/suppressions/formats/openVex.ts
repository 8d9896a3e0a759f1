import { v4 as uuid } from 'uuid';
import { LensError } from '../../base/errors';
import { RESOLUTION_LABELS } from '../../model/decisions';
import type { TextEdit } from '../../base/span';
import {
  isText,
  itemsAt,
  nodeAt,
  stringAt,
  type SyntaxNode,
  type Table,
  type Text,
  textAt,
} from '../../syntax/tree';
import { restamp, reviewsIn, stamp } from '../dates';
import type { EntryCondition, Format, NewEntry, RawEntry } from '../format';
import { addItem, setMember } from '../../syntax/layout/insert';
import { applyEdits, insertAt } from '../../syntax/layout/lines';
import { jsonSource } from '../../syntax/layout/parse';
import { rulesAt } from '../layout/rules';
import type { ParsedText } from '../../syntax/layout/source';
import type { WrittenValue } from '../../syntax/layout/values';
import { scannedPackageUrl } from '../packages';
import { unknownMembers } from '../unknownKeys';

const SUPPRESSING = ['not_affected', 'fixed'];

const STATEMENT_KEYS = [
  ...['@id', 'version', 'vulnerability', 'vuln_description', 'timestamp', 'last_updated', 'supplier'],
  ...['products', 'subcomponents', 'status', 'status_notes', 'justification', 'impact_statement'],
  ...['action_statement', 'action_statement_timestamp'],
];
const PRODUCT_KEYS = ['@id', 'identifiers', 'hashes', 'supplier', 'subcomponents'];

/** An attestation wraps the document. */
function listPath({ root }: ParsedText): string[] {
  return nodeAt(root, 'predicate', 'statements') ? ['predicate', 'statements'] : ['statements'];
}

function readDocument(source: ParsedText): Table | undefined {
  return source.collection('table', ...listPath(source).slice(0, -1));
}

function isBeforeV02(source: ParsedText): boolean {
  return /\/ns(\/v0\.[01]\.\d+)?\/?$/.test(stringAt(readDocument(source), '@context') ?? '');
}

/** Before version 0.2 a component was a bare string. */
function componentId(component: SyntaxNode): string[] {
  const id = stringAt(component, 'identifiers', 'purl') ?? stringAt(component, '@id') ?? stringAt(component);
  return id ? [id] : [];
}

/** A product's own id, if it has one, and those of its subcomponents. */
interface Component {
  readonly own: readonly string[];
  readonly parts: readonly string[];
}

const NO_PRODUCT: Component = { own: [], parts: [] };

function readComponents(statement: Table): Component[] {
  return itemsAt(statement, 'products').map((product) => ({
    own: componentId(product),
    parts: [product, statement].flatMap((parent) => itemsAt(parent, 'subcomponents')).flatMap(componentId),
  }));
}

function readProducts(statement: Table): Pick<RawEntry, 'scope' | 'conditions'> {
  const products = readComponents(statement);
  // With no subcomponent the product is the whole application, or the library itself as its maker would write it.
  const packages = products.flatMap(({ own, parts }): EntryCondition[] =>
    parts.length > 0
      ? parts.map((value) => ({ on: 'purl', value, product: own[0] }))
      : own.map((value) => ({ on: 'purl', value })),
  );
  return {
    scope: [...new Set(products.flatMap(({ own, parts }) => [...own, ...parts]))],
    conditions: packages.length > 0 ? [packages] : [],
  };
}

function statementId(statement: Table): Text | undefined {
  return textAt(statement, 'vulnerability', 'name') ?? textAt(statement, 'vulnerability');
}

function statementStatus(statement: Table): string {
  return stringAt(statement, 'status')?.toLowerCase() ?? '';
}

/** An `affected` statement as "Risk accepted" and "Fix planned" write it. */
function isOwnRecord(statement: Table): boolean {
  const action = stringAt(statement, 'action_statement') ?? '';
  return (
    statementStatus(statement) === 'affected' &&
    Object.values(RESOLUTION_LABELS).some((label) => action.startsWith(label))
  );
}

/** The statements that a later one overrides: it has the same id and a product of theirs, and doesn't suppress. */
function overridden(statements: readonly Table[], documentTime: string | undefined): Set<Table> {
  const newestFirst = statements
    .map((statement) => ({
      statement,
      time: Date.parse(stringAt(statement, 'timestamp') ?? documentTime ?? '') || 0,
    }))
    .sort((a, b) => a.time - b.time)
    .reverse();
  const [reopened, outdated] = [new Set<string>(), new Set<Table>()];
  for (const { statement } of newestFirst) {
    const keyOf = (...ids: string[]): string => JSON.stringify([statementId(statement)?.value, ...ids]);
    const products = readComponents(statement);
    const subjects = (products.length > 0 ? products : [NO_PRODUCT]).flatMap(({ own, parts }) =>
      parts.length > 0 ? parts.map((part) => ({ own, part: [part] })) : { own, part: [] },
    );
    if (!SUPPRESSING.includes(statementStatus(statement))) {
      for (const { own, part } of subjects) {
        // It also overrides a statement that has the library itself as its product.
        reopened.add(keyOf(...own, ...part)).add(keyOf(...(part.length > 0 ? part : own)));
      }
    } else if (
      subjects.some(({ own, part }) => reopened.has(keyOf(...own, ...part)) || reopened.has(keyOf(...own)))
    ) {
      outdated.add(statement);
    }
  }
  return outdated;
}

/** JSON has no comments, so the stamp goes in the statement's notes. */
function review(source: ParsedText, statement: Table, day: string): TextEdit[] {
  const moved = restamp(source.text, statement.start, statement.end, day);
  if (moved.length > 0) {
    return moved;
  }
  const notes = textAt(statement, 'status_notes');
  return notes?.value
    ? [insertAt(notes.end, ` ${stamp(day)}`)]
    : setMember(source, statement, 'status_notes', stamp(day));
}

function statementSubject(
  source: ParsedText,
  { id, aliases = [] }: Pick<NewEntry, 'id' | 'aliases'>,
  { own, parts }: Component,
  time: string,
): Record<string, WrittenValue | undefined> {
  const isBare = isBeforeV02(source);
  const subcomponents = parts.length > 0 ? parts.map((part) => (isBare ? part : { '@id': part })) : undefined;
  return {
    vulnerability: isBare ? id : { name: id, aliases: aliases.length > 0 ? aliases : undefined },
    timestamp: time,
    products: own.map((product) => (isBare ? product : { '@id': product, subcomponents })),
    subcomponents: isBare ? subcomponents : undefined,
  };
}

function statementFor(source: ParsedText, entry: NewEntry): WrittenValue {
  const { reason, time, vex, product } = entry;
  const purl = scannedPackageUrl(entry.package, { withVersion: true });
  if (!vex || !purl || !product) {
    throw new LensError('bad-input', 'An OpenVEX statement needs a status, a product and a package URL.');
  }
  return {
    ...statementSubject(source, entry, { own: [product], parts: [purl] }, time),
    ...vex,
    [vex.status === 'affected' ? 'action_statement' : 'impact_statement']: reason,
  };
}

/** A document needs a statement, so the last one that was removed is put under investigation. */
function withStatement(text: string, previous: string, time: string): string {
  const [source, old] = [jsonSource(text), jsonSource(previous)];
  const removed = rulesAt(old, listPath(old), 'justification').at(-1)?.rule;
  const id = removed && statementId(removed)?.value;
  if (!id || itemsAt(source.root, ...listPath(source)).length > 0) {
    return text;
  }
  const subject = statementSubject(source, { id }, readComponents(removed)[0] ?? NO_PRODUCT, time);
  return applyEdits(text, addItem(source, listPath(source), { ...subject, status: 'under_investigation' }));
}

/** OpenVEX. The document's own timestamp changes with every revision, so it dates no statement. */
export const openVex: Format = {
  read(text) {
    const source = jsonSource(text);
    if (nodeAt(source.root, '@context') && !nodeAt(source.root, 'statements')) {
      throw source.shapeError({ start: 0, end: 0 }, 'the document has no statements');
    }
    const path = listPath(source);
    const all = rulesAt(source, path, 'justification');
    const outdated = overridden(
      all.map(({ rule }) => rule),
      stringAt(source.root, ...path.slice(0, -1), 'timestamp'),
    );
    const statements = all.filter(({ rule }) => SUPPRESSING.includes(statementStatus(rule)));
    const readStatement = ({ rule, placed }: (typeof all)[number]): RawEntry | [] => {
      const id = statementId(rule);
      const remarks = ['justification', 'impact_statement', 'status_notes'].map((key) => stringAt(rule, key));
      if (!id?.value) {
        return [];
      }
      return {
        ...placed,
        ...readProducts(rule),
        ...(outdated.has(rule) && { conditions: [[{ on: 'unknown', value: '' }]] }),
        id,
        aliases: itemsAt(rule, 'vulnerability', 'aliases')
          .filter(isText)
          .map(({ value }) => value),
        unknownKeys: [
          ...unknownMembers(rule, STATEMENT_KEYS),
          ...itemsAt(rule, 'products').flatMap((product) => unknownMembers(product, PRODUCT_KEYS)),
        ],
        reason: remarks.find(Boolean),
        remarks: remarks.slice(1).filter(Boolean).join(' '),
        reviews: remarks.flatMap(reviewsIn),
        created: textAt(rule, 'timestamp') ?? textAt(rule, 'last_updated'),
        fixed: statementStatus(rule) === 'fixed',
        review: (day) => review(source, rule, day),
      };
    };
    const entries = statements.flatMap(readStatement);
    const records = all.filter(({ rule }) => isOwnRecord(rule)).flatMap(readStatement);
    return { entries, records, rulesWithoutId: statements.length - entries.length };
  },

  add(text, entries) {
    const source = jsonSource(text);
    return entries.flatMap((entry) => addItem(source, listPath(source), statementFor(source, entry)));
  },

  blank(time) {
    const document = {
      '@context': 'https://openvex.dev/ns/v0.2.0',
      '@id': `urn:uuid:${uuid()}`,
      author: '',
      timestamp: time,
      last_updated: time,
      // The revision that adds the first statement makes it 1.
      version: 0,
      statements: [],
    };
    return `${JSON.stringify(document, null, 2)}\n`;
  },

  prune(text) {
    const source = jsonSource(text);
    return itemsAt(source.root, ...listPath(source)).length > 0 ? text : '';
  },

  revise(edited, { time, author, previous }) {
    const text = previous ? withStatement(edited, previous, time) : edited;
    const source = jsonSource(text);
    const version = (Number.parseInt(stringAt(readDocument(source), 'version') ?? '') || 0) + 1;
    const members = {
      ...(author && lacksAuthor(text) && { author }),
      version: isBeforeV02(source) ? String(version) : version,
      last_updated: time,
    };
    return Object.entries(members).reduce((before, [key, value]) => {
      const current = jsonSource(before);
      const document = readDocument(current);
      return document ? applyEdits(before, setMember(current, document, key, value)) : before;
    }, text);
  },
};

/** "Unknown Author" is what vexctl writes when it is given none. */
export function lacksAuthor(text: string): boolean {
  const author = text.trim() && stringAt(readDocument(jsonSource(text)), 'author')?.trim();
  return !author || author === 'Unknown Author';
}
