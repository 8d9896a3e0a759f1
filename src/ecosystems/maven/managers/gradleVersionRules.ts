import { escapeRegExp, uniqBy } from 'es-toolkit';
import type { Span } from '../../../base/span';
import { toPin } from '../../managers';
import type { Pin, Upgrade } from '../../packageManager';

/** A part of a rich version, or a resolution rule, with its strings. */
const RULE = /\b(strictly|require|reject|useVersion)\b[\s=([]*((?:["'][^"'\n]*["'][\s,]*)+)/dg;

export interface VersionRule extends Pin {
  readonly part: string;
}

/** What limits a package's version besides its declarations, such as `strictly "[1.0,2.0["` or `useVersion("1.5")`. */
export function readVersionRules({ project, source, members, declarations, name }: Upgrade): VersionRule[] {
  const pins = declarations.flatMap((each) => toPin(each) ?? []);
  const beside = pins.flatMap(({ file, requirement: { start, end } }) => {
    const text = project.readText(file) ?? '';
    return /\b(?:prefer|require|strictly)[\s=(]*["']$/.test(text.slice(0, start).slice(-40))
      ? readRules(file, text, { start: text.lastIndexOf('{', start), end: text.indexOf('}', end) })
      : [];
  });
  const [group = '', artifact = ''] = name.split(':').map(escapeRegExp);
  // A notation, whose short strict version ends in `!!`, or a rule's test of the name.
  const mention = new RegExp(
    String.raw`["']${group}:${artifact}(?:["']|:(?:([\w.-]+)!!)?)|\bname\s*[:=]+\s*["']${artifact}["']`,
    'dg',
  );
  const elsewhere = [source, ...members]
    .filter(({ file }) => /\.gradle(?:\.kts)?$/.test(file))
    .flatMap(({ file, text }) =>
      [...text.matchAll(mention)]
        .filter(
          ({ index }) => !/^\s*(?:\/\/|\/?\*)/.test(text.slice(text.lastIndexOf('\n', index) + 1, index)),
        )
        .flatMap(({ 1: value, index, indices }) => {
          const [start = 0, end = 0] = indices?.[1] ?? [];
          return value
            ? { part: 'strictly', file, requirement: { value, start, end } }
            : readRules(file, text, { start: index, end: findStatementEnd(text, index) });
        }),
    );
  const place = ({ file, requirement }: Pin): string => `${file}\n${requirement.start}`;
  const declared = new Set(pins.map(place));
  return uniqBy([...beside, ...elsewhere], place).filter((rule) => !declared.has(place(rule)));
}

function readRules(file: string, text: string, block: Span): VersionRule[] {
  return [...text.slice(block.start, block.end).matchAll(RULE)].flatMap(
    ({ 1: part = '', 2: strings = '', indices }) =>
      [...strings.matchAll(/["']([^"']*)["']/g)].map(({ 1: value = '', index }) => {
        const start = block.start + (indices?.[2]?.[0] ?? 0) + index + 1;
        return { part, file, requirement: { value, start, end: start + value.length } };
      }),
  );
}

/** The end of the line, or of the block that it opens. */
function findStatementEnd(text: string, start: number): number {
  let depth = 0;
  for (const { 0: symbol, index } of text.slice(start).matchAll(/[{};\n]/g)) {
    depth += Number(symbol === '{') - Number(symbol === '}');
    if (depth <= 0) {
      return start + index;
    }
  }
  return text.length;
}
