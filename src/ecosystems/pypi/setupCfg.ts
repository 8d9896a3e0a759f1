import type { Entry, Include, Listing } from '../dependency';
import { type Line, readLines, spanAt } from '../lines';
import { invalidLinesProblems } from './requirementsTxt';
import { isDevExtra, pythonKey, readPep508 } from './pep508';
import type { EdgeFacts } from '../../model/graph';

const COMMENT = /^\s*;|(?<!\S)#/;

interface Option {
  readonly section: string;
  readonly key: string;
  /** The lines of its value. */
  readonly lines: Line[];
}

/** The dependencies that setuptools takes from a `setup.cfg`. Most such files only configure other tools. */
export function readSetupCfg(text: string): Listing {
  const options = readOptions(text);
  const entries: Entry[] = [];
  const includes: Include[] = [];
  const invalid: Line[] = [];
  const owner = options.find(({ section, key }) => section === 'metadata' && key === 'name')?.lines[0]?.text;
  for (const option of options) {
    const facts = describeOption(option);
    for (const line of facts ? splitValue(option.lines) : []) {
      const files = /^file:(.*)/.exec(line.text)?.[1]?.split(',');
      const entry = files ? undefined : readPep508(line.text, line.start);
      if (files) {
        includes.push(...files.map((file) => ({ path: file.trim(), span: spanAt(line.start, line.text) })));
      } else if (entry) {
        const isOwn = pythonKey(entry.name) === pythonKey(owner ?? '');
        const mayBeUnlocked = option.key !== 'install_requires' || entry.mayBeUnlocked;
        entries.push({ ...entry, ...facts, mayBeUnlocked, source: isOwn ? 'workspace' : entry.source });
      } else if (!/^%\(\w+\)s$/.test(line.text)) {
        // `%(name)s` repeats another option of the section, which is read on its own.
        invalid.push(line);
      }
    }
  }
  return {
    entries,
    includes,
    problems: invalidLinesProblems(invalid),
    projectName: owner,
    isUnrelated: entries.length + includes.length + invalid.length === 0,
  };
}

/** Undefined for an option that lists no dependencies. */
function describeOption({ section, key }: Option): EdgeFacts | undefined {
  // `[extras]` and `requires_dist` are pbr's.
  if (section === 'options.extras_require' || section === 'extras') {
    return { dev: isDevExtra(key), kind: 'extra' };
  }
  if (['options install_requires', 'metadata requires_dist'].includes(`${section} ${key}`)) {
    return { dev: false };
  }
  return section === 'options' && key === 'tests_require' ? { dev: true } : undefined;
}

/** Semicolons separate the items of a value that has only one line, unless a marker follows. */
function splitValue(lines: readonly Line[]): readonly Line[] {
  const [only, ...others] = lines;
  return !only || others.length > 0 || /["']/.test(only.text)
    ? lines
    : [...only.text.matchAll(/[^;\s][^;]*/g)].map(({ 0: text, index }) => ({
        ...only,
        text: text.trimEnd(),
        start: only.start + index,
      }));
}

function readOptions(text: string): Option[] {
  const options: Option[] = [];
  let section = '';
  let open: { lines: Line[]; indent: number } | undefined;
  for (const line of readLines(text, COMMENT)) {
    const [head = '', key] = /^([^=:[]+)[=:]\s*/.exec(line.text) ?? [];
    if (open && line.indent > open.indent) {
      open.lines.push(line);
    } else if (key) {
      const value = { ...line, text: line.text.slice(head.length), start: line.start + head.length };
      open = { lines: value.text ? [value] : [], indent: line.indent };
      options.push({ section, key: key.trim().toLowerCase().replaceAll('-', '_'), lines: open.lines });
    } else {
      section = /^\[(.*)\]/.exec(line.text)?.[1] ?? section;
      open = undefined;
    }
  }
  return options;
}
