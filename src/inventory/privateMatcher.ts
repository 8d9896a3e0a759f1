import { memoize } from 'es-toolkit';
import picomatch from 'picomatch';
import { packageNameKey } from '../ecosystems/names';
import type { EcosystemName } from '../model/findings';
import type { InventoryPackage, NamePattern, PrivateName } from '../model/inventory';

// A miss sends a private name to a third party, so `*` also matches `/`, and letter case is ignored.
const OPTIONS = { bash: true, dot: true, nocase: true, nonegate: true };

const BARE_SCOPE = /^(@[^/]+)\/?$/;
const GLOB_SIGN = /[*?[{(\\]/;

/** Tests packages against routes, and against globs such as `@acme`, `com.acme:*` or `github.com/acme/*`. */
export function privateMatcher(
  names: readonly PrivateName[],
): (used: Pick<InventoryPackage, 'ecosystem' | 'name'>) => boolean {
  const matcherFor = memoize((ecosystem: EcosystemName) =>
    patternMatcher(
      ecosystem,
      names.flatMap((name): NamePattern[] =>
        typeof name === 'string'
          ? [{ pattern: name.trim().replace(BARE_SCOPE, '$1/*') }]
          : name.ecosystem === ecosystem
            ? [name]
            : [],
      ),
    ),
  );
  return ({ ecosystem, name }) => matcherFor(ecosystem)(name);
}

/** It matches every spelling of a name. A lockfile can give thousands of exact ones, so those are looked up. */
function patternMatcher(
  ecosystem: EcosystemName,
  patterns: readonly NamePattern[],
): (name: string) => boolean {
  const toKey = (name: string): string => packageNameKey(ecosystem, name).toLowerCase();
  const exact = new Set(patterns.flatMap(({ pattern }) => (GLOB_SIGN.test(pattern) ? [] : toKey(pattern))));
  const globs = patterns
    .filter(({ pattern }) => GLOB_SIGN.test(pattern))
    .map(({ pattern, except = [] }) => ({
      matches: picomatch([pattern, toKey(pattern)], OPTIONS),
      isException: picomatch(except.filter(Boolean), OPTIONS),
    }));
  return (name) =>
    exact.has(toKey(name)) ||
    globs.some(({ matches, isException }) => (matches(name) || matches(toKey(name))) && !isException(name));
}
