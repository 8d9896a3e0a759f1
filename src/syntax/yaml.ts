import {
  type Event,
  EVENT_ID,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from 'js-yaml';
import { LensError } from '../base/errors';
import { formatNumber } from '../model/wording';
import { TreeBuilder } from './builder';
import { MAX_DEPTH, syntaxError, tooDeep } from './errors';
import { membersAt, type Scalar, type SyntaxNode, type Table } from './tree';

/** How many values all the aliases of a file may stand for. A few lines of them can stand for billions. */
export const MAX_ALIASED_VALUES = 100_000;

const NULLS = ['', '~', 'null', 'Null', 'NULL'];

/** A tree for each document: none for an empty file. An alias gives its anchor's node, with its span. */
export function parseYaml(text: string): SyntaxNode[] {
  const builder = new TreeBuilder('YAML');
  const anchors = new Map<string, { node: SyntaxNode; size: number }>();
  const open: { anchor: string; valuesBefore: number }[] = [];
  let [values, aliased, end] = [0, 0, 0];
  const readAnchor = (event: { anchorStart: number; anchorEnd: number }): string =>
    event.anchorStart < 0 ? '' : text.slice(event.anchorStart, event.anchorEnd);

  for (const event of parseYamlEvents(text)) {
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
      builder.open(event.type === EVENT_ID.MAPPING ? 'table' : 'list', event.start);
      open.push({ anchor: readAnchor(event), valuesBefore: values++ });
      end = event.start;
    } else if (event.type === EVENT_ID.SCALAR) {
      const node = toScalar(text, event, end);
      builder.add(node);
      if (event.anchorStart >= 0) {
        anchors.set(readAnchor(event), { node, size: 1 });
      }
      values++;
      end = node.end;
    } else if (event.type === EVENT_ID.ALIAS) {
      const anchor = anchors.get(readAnchor(event));
      if (!anchor) {
        throw syntaxError('YAML', text, event.anchorStart, 'its alias refers to an undefined anchor');
      }
      values += anchor.size;
      aliased += anchor.size;
      if (aliased > MAX_ALIASED_VALUES) {
        const limit = formatNumber(MAX_ALIASED_VALUES);
        throw new LensError('limit', `The YAML aliases expand to more than the limit of ${limit} values.`);
      }
      builder.add(anchor.node);
      end = event.anchorEnd;
    } else if (event.type === EVENT_ID.POP) {
      const node = builder.close(end);
      const opened = open.pop();
      if (node?.kind === 'table') {
        applyMerges(node);
      }
      if (node && opened?.anchor) {
        anchors.set(opened.anchor, { node, size: values - opened.valuesBefore });
      }
    }
  }
  return builder.roots;
}

function parseYamlEvents(text: string): Event[] {
  try {
    return parseEvents(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof YAMLException)) {
      throw error;
    }
    throw error.reason.includes('maxDepth')
      ? tooDeep('YAML')
      : syntaxError('YAML', text, error.mark?.position ?? 0, error.reason);
  }
}

/** @param previousEnd Where a value that is left out is placed. */
function toScalar(text: string, event: ScalarEvent, previousEnd: number): Scalar {
  const value = getScalarValue(text, event);
  const start = event.valueStart < 0 ? previousEnd : event.valueStart;
  const end = event.valueStart < 0 ? previousEnd : event.valueEnd;
  const isNull = event.style === SCALAR_STYLE.PLAIN && NULLS.includes(value);
  return { kind: 'scalar', value: isNull ? null : value, start, end };
}

/** Replaces `<<: *anchor` with the anchor's members that the table doesn't have itself. */
function applyMerges({ members }: Table): void {
  if (!members.some(({ key }) => key === '<<')) {
    return;
  }
  const all = members.splice(0);
  const keys = new Set(all.map(({ key }) => key));
  for (const member of all) {
    const { key, value } = member;
    const sources = value.kind === 'list' ? value.items : [value];
    const merged = key === '<<' ? sources.flatMap((source) => membersAt(source)) : undefined;
    for (const each of merged?.filter(({ key }) => !keys.has(key) && keys.add(key)) ?? [member]) {
      members.push(each);
    }
  }
}
