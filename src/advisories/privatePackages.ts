import picomatch from 'picomatch';
import { packageNameKey } from '../ecosystems/names';
import type { PackageName } from './affected';

// A miss sends a private name to a third party, so `*` also matches `/`, and letter case is ignored.
const OPTIONS = { bash: true, dot: true, nocase: true, nonegate: true };

/** Tests packages against globs such as `@acme/*`, `com.acme:*` or `github.com/acme/*`. */
export function privateMatcher(globs: readonly string[]): (used: PackageName) => boolean {
  const patterns = globs.map((glob) => glob.trim()).filter(Boolean);
  const matchesName = picomatch(patterns, OPTIONS);
  const matchesKey = picomatch(
    patterns.map((pattern) => packageNameKey('PyPI', pattern)),
    OPTIONS,
  );
  return ({ ecosystem, name }) =>
    matchesName(name) ||
    (['PyPI', 'crates.io'].includes(ecosystem) && matchesKey(packageNameKey('PyPI', name)));
}
