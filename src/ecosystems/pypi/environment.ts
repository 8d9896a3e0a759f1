import path from 'node:path';
import { LensError } from '../../base/errors';
import type { Entry } from '../dependency';
import { PLAIN_TEXT, type ReadContext, Shared, type SharedParser, type SharedSummary } from '../readContext';
import { tryParse } from '../relatedFiles';
import { pythonKey, readPep508 } from './pep508';

const USUAL_FOLDERS = ['.venv', 'venv', 'env', '.env', 'virtualenv', '.virtualenv'];

export interface InstalledRequirement {
  readonly key: string;
  readonly range: string;
  /** The extras that it asks for. */
  readonly extras: readonly string[];
  /** It applies only if this extra of its owner is asked for. */
  readonly forExtra: string | undefined;
  /** It has a marker, so it may be for another platform. */
  readonly isConditional: boolean;
}

export interface InstalledPackage extends Pick<Entry, 'name' | 'source'> {
  readonly version: string;
  readonly requirements: readonly InstalledRequirement[];
}

/** A virtual environment. */
export interface PythonEnvironment {
  /** By normalized name. */
  readonly packages: ReadonlyMap<string, InstalledPackage>;
  /** All its metadata was read, and it sees no packages of the system. */
  readonly isWhole: boolean;
}

type Metadata = Omit<InstalledPackage, 'source'> | null;

const METADATA: SharedParser<Metadata> = new Shared(parseMetadata);

/** Derive it for the environment's `pyvenv.cfg`. */
const ENVIRONMENT: SharedSummary<PythonEnvironment> = new Shared(readEnvironment);

/** The one in a project's folder. */
export function findEnvironment(context: ReadContext, folder: string): PythonEnvironment | undefined {
  const names = context.list(folder);
  const root = USUAL_FOLDERS.filter((name) => names.includes(name))
    .map((name) => path.join(folder, name))
    .find((each) => context.list(each).includes('pyvenv.cfg'));
  return root === undefined ? undefined : context.derive(path.join(root, 'pyvenv.cfg'), ENVIRONMENT);
}

function readEnvironment(context: ReadContext): PythonEnvironment {
  const readText = (file: string): string => {
    const text = tryParse(context, file, PLAIN_TEXT);
    return typeof text === 'string' ? text : '';
  };
  // Windows has `Lib/site-packages`. Other systems have a folder for the version of Python between the two.
  const sites = [
    'Lib',
    ...['lib', 'lib64'].flatMap((lib) => context.list(lib).map((name) => path.join(lib, name))),
  ];
  const folders = sites
    .map((site) => path.join(site, 'site-packages'))
    .flatMap((site) => context.list(site).map((name) => path.join(site, name)))
    .filter((folder) => /\.(dist-info|egg-info|egg|egg-link)$/.test(folder));
  const packages = new Map<string, InstalledPackage>();
  let isWhole = !/^include-system-site-packages\s*=\s*true/im.test(readText(context.file));
  for (const folder of folders) {
    const isWheel = folder.endsWith('.dist-info');
    const metadata = tryParse(context, path.join(folder, isWheel ? 'METADATA' : 'PKG-INFO'), METADATA);
    const [, name, version] =
      /^([\w.]+)-(\d[\w.+!]*?)(?:-py[\d.]+.*)?\.[a-z-]+$/.exec(path.basename(folder)) ?? [];
    const read = metadata instanceof LensError ? undefined : metadata;
    const found = read ?? (name && version ? { name, version, requirements: [] } : undefined);
    const key = pythonKey(found?.name ?? '');
    // An egg has its requirements elsewhere, and an interrupted upgrade leaves two versions.
    isWhole &&= isWheel && Boolean(read) && (packages.get(key) ?? found)?.version === found?.version;
    if (found) {
      packages.set(key, { ...found, source: findSource(readText(path.join(folder, 'direct_url.json'))) });
    }
  }
  return { packages, isWhole };
}

/** pip records the origin of a package that did not come from an index. An archive's version still counts. */
function findSource(directUrl: string): Entry['source'] {
  return directUrl.includes('"dir_info"')
    ? 'workspace'
    : directUrl.includes('"vcs_info"')
      ? 'remote'
      : 'registry';
}

function parseMetadata(text: string): Metadata {
  const [headers = ''] = text.split(/\n\r?\n/, 1);
  const values = (field: string): string[] =>
    [...headers.matchAll(new RegExp(`^${field}:(.*)`, 'gim'))].map(([, value = '']) => value.trim());
  const [[name], [version]] = [values('Name'), values('Version')];
  return name && version
    ? { name, version, requirements: values('Requires-Dist').map(readRequirement) }
    : null;
}

function readRequirement(text: string): InstalledRequirement {
  const [name = ''] = /^[\w.-]*/.exec(text) ?? [];
  const marker = text.split(';')[1] ?? '';
  const extra = /\bextra\s*==\s*["']([^"']+)/.exec(marker)?.[1];
  return {
    key: pythonKey(name),
    range: readPep508(text, 0)?.requirement?.value ?? '',
    extras: readExtras(text, name.length),
    forExtra: extra && pythonKey(extra),
    isConditional: marker.replace(/\bextra\s*==\s*["'][^"']+["']/, '').trim() !== '',
  };
}

/** Those in brackets after a name that ends at this offset. */
export function readExtras(text: string, offset: number): string[] {
  const pattern = /[ \t]*\[([^\]\n]*)\]/y;
  pattern.lastIndex = offset;
  return (
    pattern
      .exec(text)?.[1]
      ?.match(/[\w.-]+/g)
      ?.map(pythonKey) ?? []
  );
}
