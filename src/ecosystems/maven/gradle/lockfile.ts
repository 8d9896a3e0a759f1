import { syntaxError } from '../../../syntax/errors';
import { cutOffProblem, type Entry, type Listing } from '../../dependency';
import { type Line, readLines, spanAt } from '../../lines';
import { isDevelopment } from './configurations';

export function readGradleLockfile(text: string): Listing {
  const entries: Entry[] = [];
  const invalid: Line[] = [];
  for (const line of readLines(text, /#/)) {
    const [, name, version, configurations] =
      /^([^\s:=]+:[^\s:=]+):([^\s=]+)\s*(?:=(.*)|$)/.exec(line.text) ?? [];
    if (name && version) {
      const dev = configurations?.split(',').every((each) => isDevelopment(each.trim()));
      entries.push({ name, version, span: spanAt(line.start, name), source: 'registry', dev });
    } else if (!/^empty\s*=/.test(line.text)) {
      invalid.push(line);
    }
  }
  const [first] = invalid;
  if (!first) {
    // Gradle starts the file with a comment, and ends it with the configurations that have no packages.
    const isCutOff = text.includes('Gradle generated file') && !/^empty\s*=/m.test(text);
    return { entries, problems: isCutOff ? [cutOffProblem(text)] : [] };
  }
  if (entries.length === 0 || invalid.some((line) => line.text.startsWith('<<<<<<<'))) {
    throw syntaxError('in a Gradle lockfile', text, first.start, 'it should start with group:name:version');
  }
  const span = spanAt(first.start, first.text);
  return {
    entries,
    problems: [
      { code: 'gradle-lines-invalid', severity: 'warning', isUnread: true, span, lines: invalid.length },
    ],
  };
}
