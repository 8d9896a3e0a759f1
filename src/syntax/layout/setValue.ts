import type { TextEdit } from '../../base/span';
import { addInBrackets, keyIndent, spread } from './insert';
import { applyEdits, replace } from './lines';
import { jsonSource, tomlSource, yamlSource } from './parse';
import { isNull, type ParsedText } from './source';
import { block, inline, type WrittenValue } from './values';
import { nodeAt } from '../tree';

const PARSERS = { json: jsonSource, yaml: yamlSource, toml: tomlSource };

/** Sets the value under these keys, and adds the keys that are missing. */
export function setValue(
  text: string,
  language: keyof typeof PARSERS,
  keys: readonly string[],
  value: string,
): TextEdit[] {
  const source = PARSERS[language](text);
  const found = nodeAt(source.root, ...keys);
  if (found?.kind === 'scalar' && !isNull(found)) {
    return [replace(source.extent(found), inline(value, language))];
  }
  return language === 'toml'
    ? addToToml(source, keys, JSON.stringify(value))
    : addNested(source, keys, value);
}

function addNested(source: ParsedText, keys: readonly string[], value: string): TextEdit[] {
  const depth = keys.findIndex((_, at) => !source.collection('table', ...keys.slice(0, at + 1)));
  const [key = '', ...below] = keys.slice(depth);
  const nested = below.reduceRight<WrittenValue>((inner, each) => ({ [each]: inner }), value);
  const parent = source.collection('table', ...keys.slice(0, depth));
  const unset = nodeAt(parent, key);
  if (unset) {
    // A key with no value is followed directly by its colon.
    const colon = source.previous(unset.start + 1);
    const span = unset.start === unset.end ? { start: colon + 1, end: colon + 1 } : source.extent(unset);
    return [replace(span, (span.start === span.end ? ' ' : '') + inline(nested, source.language))];
  }
  if (parent && source.isBracketed(parent)) {
    const name = inline(key, source.language);
    return addInBrackets(source, parent, (indent) => `${name}: ${spread(source, nested, indent)}`);
  }
  const lines = block({ [key]: nested }, source.indentStep);
  if (!parent) {
    return [source.append(lines)];
  }
  const indented = lines.map((line) => keyIndent(source, parent) + line);
  return [source.insertBelow(source.endWithComment(source.extent(parent)), indented)];
}

/** Adds a string to the list under these keys, and the list if it is missing. */
export function addTomlItem(text: string, keys: readonly string[], item: string): TextEdit[] {
  const source = tomlSource(text);
  const list = source.collection('list', ...keys);
  const written = JSON.stringify(item);
  return list ? addInBrackets(source, list, () => written) : addToToml(source, keys, `[${written}]`);
}

function addToToml(source: ParsedText, keys: readonly string[], written: string): TextEdit[] {
  const [path, key = ''] = [keys.slice(0, -1), keys.at(-1)];
  const line = `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)} = ${written}`;
  const table = source.collection('table', ...path);
  if (table && source.isBracketed(table)) {
    return addInBrackets(source, table, () => line);
  }
  // `[tool.uv.sources]` also makes a table `tool.uv`, which has no heading to write below.
  const heading = `[${path.join('.')}]`;
  if (table && source.text.slice(table.start, table.end).replaceAll(' ', '').startsWith(heading)) {
    return [
      source.insertBelow(table.end, [source.indentAt(table.members[0]?.keySpan.start ?? table.start) + line]),
    ];
  }
  const added = [source.append([heading, line])];
  // Fails if the table is written inline or with dotted keys.
  tomlSource(applyEdits(source.text, added));
  return added;
}
