import satisfies from 'semver/functions/satisfies';
import { indexBy } from '../../base/lists';
import type { Span } from '../../base/span';
import { syntaxError } from '../../syntax/errors';
import { membersAt, stringAt } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { cutOffProblem, type Entry, type Listing, type Need } from '../dependency';
import { endsWithKey, readLines, spanAt } from '../lines';
import { exactNpmVersion, sourceOfSpecifier, splitAtName, unalias } from './specifier';

interface Block extends Pick<Entry, 'commands' | 'peers'> {
  /** The `name@range` descriptors that it answers, with commas between. */
  readonly header: string;
  readonly span: Span;
  version?: string;
  readonly resolution?: string;
  hashes?: string[];
  url?: string;
  /** It has the field that Yarn writes for every package from a registry. */
  isWhole: boolean;
  readonly needs: { descriptor: string; kind?: Need['kind'] }[];
}

const WHOLE_HASH = /^(?:sha512-.{88}|sha1-.{28})$/;

const SECTIONS = ['dependencies', 'optionalDependencies'];

export function readYarnLock(text: string): Listing {
  const isBerry = /^"?__metadata"?:/m.test(text);
  const blocks = isBerry ? berryBlocks(text) : classicBlocks(text);
  const entries = blocks.map(readBlock);
  const byKey = indexBy(entries, ({ keys = [] }) => keys);
  // Where `resolutions` overrides a range, Berry lists the package under the new one only. Yarn 1 lists both,
  // and for a range that it lacks, it reuses only a version that fits.
  const takesOther = ({ key, range = '' }: Need): boolean =>
    isBerry || (byKey.get(nameOnly(key)) ?? []).some(({ version }) => satisfies(version ?? '', range));
  const resolved = (need: Need): string =>
    !byKey.has(need.key) && takesOther(need) ? nameOnly(need.key) : need.key;
  const published = blocks.filter((_, at) => entries[at]?.source === 'registry');
  const last = blocks.at(-1);
  const isCutOff = last && (last.version === undefined || (last === published.at(-1) && lacksEnd(published)));
  return {
    problems: isCutOff || endsWithKey(text) ? [cutOffProblem(text)] : [],
    entries: entries.map((entry) => ({
      ...entry,
      needs: entry.needs?.map((need) => ({ ...need, key: resolved(need) })),
    })),
  };
}

/** Whether the last block lacks a field that all the others have. */
function lacksEnd(blocks: readonly Block[]): boolean {
  const tests = [
    ({ isWhole }: Block) => isWhole,
    ({ hashes }: Block) => WHOLE_HASH.test(hashes?.at(-1) ?? ''),
  ];
  return (
    blocks.length > 1 && tests.some((has) => blocks.findIndex((block) => !has(block)) === blocks.length - 1)
  );
}

function berryBlocks(text: string): Block[] {
  return membersAt(parseYaml(text)[0])
    .filter(({ key }) => key !== '__metadata')
    .map(({ key, keySpan, value }) => ({
      header: key,
      span: keySpan,
      version: stringAt(value, 'version'),
      resolution: stringAt(value, 'resolution'),
      isWhole: stringAt(value, 'linkType') !== undefined,
      commands: membersAt(value, 'bin').map((command) => command.key),
      peers: membersAt(value, 'peerDependencies').map((peer) => peer.key),
      needs: membersAt(value, 'dependencies').map((need) => ({
        descriptor: `${need.key}@${stringAt(need.value) ?? ''}`,
        kind: stringAt(value, 'dependenciesMeta', need.key, 'optional') === 'true' ? 'optional' : undefined,
      })),
    }));
}

function classicBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  let section: { name: string; indent: number } | undefined;
  for (const { text: line, start, indent } of readLines(text, /^\s*#/)) {
    const block = blocks.at(-1);
    const [, key = '', value = ''] = /^(\S+)\s*(.*)$/s.exec(line.replaceAll('"', '')) ?? [];
    if (indent === 0 && line.endsWith(':')) {
      const header = line.slice(0, -1);
      blocks.push({
        header: header.replaceAll('"', ''),
        span: spanAt(start, header),
        isWhole: false,
        needs: [],
      });
      section = undefined;
    } else if (indent === 0 || !block) {
      throw syntaxError('in a Yarn lockfile', text, start, 'it should start with a package name and range');
    } else if (line.split('"').length % 2 === 0) {
      throw syntaxError('in a Yarn lockfile', text, start, 'its quote is never closed');
    } else if (section && indent > section.indent) {
      if (SECTIONS.includes(section.name)) {
        const kind = section.name === 'optionalDependencies' ? 'optional' : undefined;
        block.needs.push({ descriptor: `${key}@${value}`, kind });
      }
    } else {
      section = { name: key.replace(/:$/, ''), indent };
      block.version = section.name === 'version' ? value : block.version;
      block.hashes = section.name === 'integrity' ? value.split(' ') : block.hashes;
      block.url = section.name === 'resolved' ? value : block.url;
      block.isWhole ||= section.name === 'resolved';
    }
  }
  return blocks;
}

function readBlock({ header, span, version, resolution, hashes, url, needs, commands, peers }: Block): Entry {
  const descriptors = header.split(',').map((descriptor) => descriptor.trim());
  const [name, range] = splitDescriptor(resolution ?? descriptors[0] ?? '');
  // A patch has the source of what it patches.
  const isForeignPatch = range.startsWith('patch:') && !/@npm(%3A|:)|@\d/.test(range);
  // Where `resolutions` puts a URL in place of a range, Yarn 1 lists both.
  const isOverridden =
    !resolution && descriptors.some((each) => sourceOfSpecifier(splitDescriptor(each)[1]) === 'remote');
  return {
    name,
    version: exactNpmVersion(version),
    span,
    alias: descriptors.map((each) => splitAtName(each)[0]).find((written) => written !== name),
    registry: url ?? new URLSearchParams(resolution?.split('::')[1]).get('__archiveUrl') ?? undefined,
    hashes,
    commands,
    peers,
    source: isForeignPatch || isOverridden ? 'remote' : sourceOfSpecifier(range),
    keys: descriptors.flatMap((descriptor) => [descriptorKey(descriptor), nameOnly(descriptor)]),
    needs: needs.map(({ descriptor, kind }) => {
      const [needed, wanted] = splitDescriptor(descriptor);
      return { key: descriptorKey(descriptor), name: needed, range: wanted, kind };
    }),
  };
}

/** After `::` Berry adds parameters, such as the download URL of a private registry. */
function splitDescriptor(descriptor: string): [name: string, range: string] {
  return unalias(...splitAtName(descriptor.replace(/::.*/s, '')));
}

/** Berry writes the default protocol in some places and not in others, and binds some ranges to their owner. */
function descriptorKey(descriptor: string): string {
  return descriptor.replace('@npm:', '@').replace(/::.*/s, '');
}

/** The key of every version of a package. The slash keeps a manifest's bare name from matching. */
function nameOnly(descriptor: string): string {
  return `/${splitAtName(descriptor)[0]}`;
}
