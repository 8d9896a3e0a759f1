import { syntaxError } from '../../syntax/errors';
import type { Entry, Listing } from '../dependency';
import { linesOf, spanAt } from '../lines';

export function readGradleLockfile(text: string): Listing {
  const lines = [...linesOf(text, /#/)].filter((line) => !/^empty\s*=/.test(line.text));
  const entries = lines.map(({ text: line, start }): Entry => {
    const [, name, version] = /^([^\s:=]+:[^\s:=]+):([^\s=]+)\s*(?:=|$)/.exec(line) ?? [];
    if (!name || !version) {
      throw syntaxError('in a Gradle lockfile', text, start, 'it should start with group:name:version');
    }
    return { name, version, span: spanAt(start, name), source: 'registry' };
  });
  return { entries };
}
