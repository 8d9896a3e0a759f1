import type { Entry } from '../dependency';

const EXACT = /^[=v]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/;

/** Splits `name@rest`, where the name may have a scope. */
export function splitAtName(descriptor: string): [name: string, rest: string] {
  const at = descriptor.indexOf('@', 1);
  return at < 0 ? [descriptor, ''] : [descriptor.slice(0, at), descriptor.slice(at + 1)];
}

/** The real name and the range in a specifier, which may be `npm:range` or an alias, `npm:name@range`. */
export function unalias(name: string, specifier: string): [name: string, range: string] {
  if (!specifier.startsWith('npm:')) {
    return [name, specifier];
  }
  const target = specifier.slice('npm:'.length);
  return /^@|^[\w.-]+@|^[a-z]/i.test(target) ? splitAtName(target) : [name, target];
}

export function sourceOfSpecifier(specifier: string): Entry['source'] {
  if (/^(workspace|link|portal|file):|^(\.{1,2}|~)?\/|^\.{1,2}$/.test(specifier)) {
    // A packed archive holds someone else's code as often as not.
    return /\.t(ar\.)?gz\b/.test(specifier) ? 'remote' : 'workspace';
  }
  return /^(catalog|patch):/.test(specifier) || !/[:/]/.test(specifier) ? 'registry' : 'remote';
}

export function exactVersion(text: string | undefined): string | null {
  return EXACT.exec(text?.trim() ?? '')?.[1] ?? null;
}
