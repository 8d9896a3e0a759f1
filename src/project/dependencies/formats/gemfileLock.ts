import { syntaxError } from '../../syntax/errors';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { linesOf, spanAt } from '../lines';

const SOURCES: ReadonlyMap<string, Entry['source']> = new Map([
  ['GEM', 'registry'],
  ['PATH', 'workspace'],
  ['GIT', 'remote'],
  ['PLUGIN SOURCE', 'remote'],
]);

/** After the version a gem may name its platform: `nokogiri (1.13.0-x86_64-linux)`. */
const GEM = /^(\S+)\s+\((\d[^-)]*)(?:-[^)]*)?\)$/;

export function readGemfileLock(text: string): Listing {
  const entries: Entry[] = [];
  let section = '';
  let specsIndent: number | undefined;
  let gemIndent: number | undefined;
  for (const { text: line, start, indent } of linesOf(text, /(?<!\S)#/)) {
    const source = SOURCES.get(section);
    if (indent === 0) {
      if (!/^[A-Z][A-Z ]*$/.test(line)) {
        throw syntaxError('in a Bundler lockfile', text, start, 'it should be a heading, such as GEM');
      }
      [section, specsIndent, gemIndent] = [line, undefined, undefined];
    } else if (line === 'specs:') {
      specsIndent = indent;
    } else if (source && specsIndent !== undefined && indent <= (gemIndent ??= indent)) {
      const [, name, version] = GEM.exec(line) ?? [];
      if (!name || !version) {
        throw syntaxError('in a Bundler lockfile', text, start, 'it should read like name (1.2.3)');
      }
      entries.push({ name, version, span: spanAt(start, name), source });
    }
  }
  if (entries.length === 0 && !/^(GEM|DEPENDENCIES)\b/m.test(text)) {
    throw notThisFormat('a Bundler lockfile', 'GEM section');
  }
  return { entries };
}
