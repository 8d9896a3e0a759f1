import { syntaxError } from '../../syntax/errors';
import { append, indexBy } from '../../base/lists';
import { cutOffProblem, directKey, type Entry, type Listing, type Need, notThisFormat } from '../dependency';
import { type Line, readLines, spanAt } from '../lines';

const SOURCES: ReadonlyMap<string, Entry['source']> = new Map([
  ['GEM', 'registry'],
  ['PATH', 'workspace'],
  ['GIT', 'remote'],
  ['PLUGIN SOURCE', 'remote'],
]);

/** After the version a gem may name its platform: `nokogiri (1.13.0-x86_64-linux)`. */
const GEM = /^(\S+)\s+\((\d[^-)]*)(?:-[^)]*)?\)!?$/;
const NEED = /^([^\s!]+)(?:\s+\(([^)]*)\))?/;

export function readGemfileLock(text: string): Listing {
  const entries: (Entry & { needs: Need[] })[] = [];
  const directNeeds: (Need & { isRouted: boolean })[] = [];
  const hashes = new Map<string, string[]>();
  let remotes: string[] = [];
  let section = '';
  let isInSpecs = false;
  let gemIndent: number | undefined;
  for (const line of readLines(text, /(?<!\S)#/)) {
    const source = SOURCES.get(section);
    if (line.indent === 0) {
      if (!/^[A-Z][A-Z ]*$/.test(line.text)) {
        throw syntaxError('in a Bundler lockfile', text, line.start, 'it should be a heading, such as GEM');
      }
      [section, isInSpecs, gemIndent, remotes] = [line.text, false, undefined, []];
    } else if (section === 'DEPENDENCIES') {
      // A gem for other platforms is listed here, and not locked.
      directNeeds.push({ ...readNeed(line), mayBeUnlocked: true, isRouted: line.text.endsWith('!') });
    } else if (section === 'CHECKSUMS') {
      const [gem = '', ...digests] = line.text.split(' sha256=');
      digests.forEach((hex) => append(hashes, GEM.exec(gem)?.slice(1).join(' ') ?? '', `sha256:${hex}`));
    } else if (line.text.startsWith('remote:')) {
      remotes.push(line.text.slice('remote:'.length).trim());
    } else if (line.text === 'specs:') {
      isInSpecs = true;
    } else if (source && isInSpecs && line.indent > (gemIndent ??= line.indent)) {
      entries.at(-1)?.needs.push(readNeed(line));
    } else if (source && isInSpecs) {
      const [, name, version] = GEM.exec(line.text) ?? [];
      if (!name || !version) {
        throw syntaxError('in a Bundler lockfile', text, line.start, 'it should look like name (1.2.3)');
      }
      const keys = [`/${name}`, directKey('', name)];
      const registry = remotes.join(' ') || undefined;
      entries.push({ name, version, span: spanAt(line.start, name), source, registry, keys, needs: [] });
    }
  }
  if (entries.length === 0 && !/^(GEM|DEPENDENCIES|PLATFORMS)\b/m.test(text)) {
    throw notThisFormat('a Bundler lockfile', 'GEM section');
  }
  // Bundler gives each source a `remote`, and writes DEPENDENCIES after them all.
  const isCutOff = /^\s+remote:/m.test(text) && !/^DEPENDENCIES\b/m.test(text);
  const unrouted = listUnrouted(
    entries,
    directNeeds.filter(({ isRouted }) => !isRouted),
  );
  return {
    entries: entries.map((entry) => ({
      ...entry,
      // Before Bundler 2.2, one section had the gems of all sources.
      registry: entry.registry?.includes(' ') && unrouted.has(entry.name) ? undefined : entry.registry,
      hashes: hashes.get(`${entry.name} ${entry.version}`),
    })),
    // Bundler itself is never locked, though it is installed.
    directNeeds: directNeeds.length > 0 ? directNeeds.filter(({ name }) => name !== 'bundler') : undefined,
    problems: isCutOff ? [cutOffProblem(text)] : [],
  };
}

/** The gems that are needed apart from any `source` block, and so come from the main source. */
function listUnrouted(entries: readonly Entry[], direct: readonly Need[]): Set<string | undefined> {
  const byName = indexBy(entries, ({ name }): (string | undefined)[] => [name]);
  const names = new Set(
    [...direct, ...entries.filter(({ source }) => source !== 'registry')].map(({ name }) => name),
  );
  for (const name of names) {
    byName
      .get(name)
      ?.flatMap(({ needs = [] }) => needs)
      .forEach((need) => names.add(need.name));
  }
  return names;
}

/** The slash keeps a Gemfile in a folder below from matching. */
function readNeed({ text }: Line): Need {
  const [, name = '', range = '>= 0'] = NEED.exec(text) ?? [];
  return { key: `/${name}`, name, range, mayBeUnlocked: name === 'bundler' };
}
