import { MAX_DEPTH, tooDeep } from '../../syntax/errors';
import type { Entry } from '../dependency';

const EXACT = /^[=v]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/;

/** Any other prefix is `npm:`, or pnpm's name for a registry. */
const PROTOCOLS =
  /^(?:bitbucket|catalog|exec|file|gist|git|github|gitlab|https?|jsr|link|patch|portal|root|runtime|ssh|workspace)$/;

/** Splits `name@rest`, where the name may have a scope. */
export function splitAtName(descriptor: string): [name: string, rest: string] {
  const at = descriptor.indexOf('@', 1);
  return at < 0 ? [descriptor, ''] : [descriptor.slice(0, at), descriptor.slice(at + 1)];
}

/** The real name and the range in a specifier, which may be `npm:range` or an alias, `npm:name@range`. */
export function unalias(name: string, specifier: string): [name: string, range: string] {
  const [, prefix, target = ''] = /^([a-z][\w.-]*):(?![/\\])(.*)$/is.exec(specifier) ?? [];
  if (prefix === undefined || PROTOCOLS.test(prefix)) {
    return [name, specifier];
  }
  return /^@|^[\w.-]+@|^[a-z]/i.test(target) ? splitAtName(target) : [name, target];
}

export function sourceOfSpecifier(specifier: string): Entry['source'] {
  const isArchive = /\.t(ar(\.gz)?|gz)(#|$)/.test(specifier);
  if (/^(workspace|link|portal|file|root):|^(\.{1,2}|~)?\/|^\.{1,2}$/.test(specifier)) {
    // A packed archive often holds someone else's code.
    return isArchive ? 'remote' : 'workspace';
  }
  return /^(catalog|patch):/.test(specifier) || !(isArchive || /[:/]/.test(specifier))
    ? 'registry'
    : 'remote';
}

export function exactNpmVersion(text: string | undefined): string | null {
  return EXACT.exec(text?.trim() ?? '')?.[1] ?? null;
}

/** The path of an installed package, then that of each folder above it. */
export function* parentInstallPaths(path: string): Generator<string> {
  for (let [end, depth] = [path.length, 0]; end > 0; end = path.lastIndexOf('/', end - 1)) {
    if (++depth > MAX_DEPTH) {
      throw tooDeep('lockfile');
    }
    yield path.slice(0, end);
  }
}
