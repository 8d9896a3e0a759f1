import { memoize } from 'es-toolkit';
import { re2Library } from '../base/lazyLibraries';
import type { EcosystemName, ScannerMatch } from '../model/findings';
import { nameWithoutGroup, packageNameKey } from '../ecosystems/names';
import { versionKey } from '../ecosystems/versions';
import { reportedEcosystem, packageOfPurl } from '../ecosystems/purl';
import type { EntryCondition } from './format';
import { dependencyCheckPurl, scannedPackageUrl } from './packages';
import { ECOSYSTEMS } from '../ecosystems';

/** Matching is linear in the text, times the pattern's size. */
export const MAX_PATTERN_LENGTH = 2000;
const MAX_SUBJECT_LENGTH = 1000;

/** What an entry's scope is compared with. */
export interface Subject {
  readonly name: string | null;
  readonly version: string | null;
  readonly ecosystem: EcosystemName | null;
  /** The package as each scanner names it. */
  readonly spellings: readonly Pick<ScannerMatch, 'name' | 'purl'>[];
  readonly hasFix: boolean;
  /** The ways to write its file: from the ignore file's folder, and as it was reported. With `/`. */
  readonly paths: readonly string[];
  /** Its project's name, for a format whose entries can be about a whole application. */
  readonly application: string | null;
  readonly isInProduct: (product: string) => boolean;
}

const GRYPE_LANGUAGES = new Map(ECOSYSTEMS.map(({ language, name }) => [language, name]));

const GLOB_PARTS: Record<string, string | undefined> = {
  '**/': '(?:.*/)?',
  '**': '.*',
  '*': '[^/]*',
  '?': '[^/]',
  '{': '(?:',
  '}': ')',
  '[!': '[^',
  '[': '[',
  ']': ']',
};

function globToRegex(glob: string): string {
  let depth = 0;
  return glob.replace(/^\.?\//, '').replace(/\*\*\/?|\[!|[^\w/-]/g, (part) => {
    depth += Number(part === '{') - Number(part === '}');
    return part === ',' && depth > 0 ? '|' : (GLOB_PARTS[part] ?? re2Library().RE2JS.quote(part));
  });
}

/** Tests scopes. A pattern from a file runs on RE2, which can't hang; one that RE2 refuses matches nothing. */
export class ScopeMatcher {
  private readonly patterns = new Map<EntryCondition, (text: string) => boolean>();
  private readonly purls = new Map<string, string[]>();

  matches(conditions: readonly (readonly EntryCondition[])[], subject: Subject, today: string): boolean {
    return conditions.every((group) =>
      group.some(
        (condition) => !(condition.until && condition.until <= today) && this.meets(condition, subject),
      ),
    );
  }

  /** Whether the condition's regex or glob matches the whole text. */
  matchesRegex(condition: EntryCondition, text: string): boolean {
    const pattern = this.patterns.get(condition) ?? compile(condition);
    this.patterns.set(condition, pattern);
    return pattern(text);
  }

  private meets(condition: EntryCondition, subject: Subject): boolean {
    const { name, version, ecosystem, spellings } = subject;
    const { value, product } = condition;
    if (product !== undefined && !subject.isInProduct(product)) {
      return false;
    }
    const fits = (...texts: (string | null | undefined)[]): boolean =>
      texts.some(
        (text) => text && (text.toLowerCase() === value.toLowerCase() || this.matchesRegex(condition, text)),
      );
    switch (condition.on) {
      case 'purl':
        return condition.as
          ? fits(
              ...this.purlsOf(subject).map((purl) => `${purl}@${version ?? ''}`),
              ...spellings.map(({ purl }) => purl),
            )
          : matchesPurl(value, subject) || (product === undefined && namesApplication(value, subject));
      case 'gav':
        return fits(name && `${name}:${version ?? ''}`);
      case 'path':
        return fits(
          ...subject.paths.map((path) => (condition.as === 'glob' ? path.replace(/^\//, '') : path)),
        );
      case 'package':
        return fits(name, name && nameWithoutGroup(ecosystem, name), ...spellings.map((each) => each.name));
      case 'version':
        return isSameVersion(value, subject);
      case 'type':
        // An operating system's package has no ecosystem.
        return (GRYPE_LANGUAGES.get(value) ?? reportedEcosystem(value) ?? null) === ecosystem;
      case 'fix':
        return subject.hasFix === (value === 'fixed');
      case 'dependency': {
        // A finding doesn't say how its package was reached, so only the path's end is compared.
        const last = value.split('>').at(-1)?.trim();
        return (
          last === '*' || [name, `${name ?? ''}@*`, `${name ?? ''}@${version ?? ''}`].includes(last ?? '')
        );
      }
      case 'unknown':
        return false;
    }
  }

  /** The ways to write the package's URL, without a version. */
  private purlsOf({ name, ecosystem }: Subject): string[] {
    const key = `${ecosystem ?? ''} ${name ?? ''}`;
    if (name !== null && !this.purls.has(key)) {
      const purl = scannedPackageUrl({ name, ecosystem });
      const spellings = [purl, purl?.replace('/%40', '/@'), dependencyCheckPurl({ name, ecosystem })];
      this.purls.set(key, [...new Set(spellings.flatMap((each) => each ?? []))]);
    }
    return this.purls.get(key) ?? [];
  }
}

function compile({ value, as }: EntryCondition): (text: string) => boolean {
  if (!as || value.length > MAX_PATTERN_LENGTH) {
    return () => false;
  }
  const { RE2JS } = re2Library();
  try {
    const regex =
      as === 'glob' ? RE2JS.compile(globToRegex(value)) : RE2JS.compile(value, RE2JS.CASE_INSENSITIVE);
    return memoize((text: string) => text.length <= MAX_SUBJECT_LENGTH && regex.matches(text));
  } catch {
    return () => false;
  }
}

function isSameVersion(written: string, { version, ecosystem }: Subject): boolean {
  return version !== null && versionKey(ecosystem, written) === versionKey(ecosystem, version);
}

/** A package URL without a version matches every version. */
function matchesPurl(written: string, subject: Subject): boolean {
  const { name, version, ecosystem = null } = packageOfPurl(written) ?? {};
  const names = [
    subject.name,
    ...subject.spellings.map(({ purl }) => packageOfPurl(purl ?? undefined)?.name),
  ];
  return (
    name !== undefined &&
    ecosystem === subject.ecosystem &&
    names.some((each) => each && packageNameKey(ecosystem, each) === packageNameKey(ecosystem, name)) &&
    (!version || isSameVersion(version, subject))
  );
}

/** A project's own version is not known, so any counts. */
function namesApplication(written: string, { application, ecosystem }: Subject): boolean {
  const named = packageOfPurl(written);
  return (
    application !== null &&
    named?.name !== undefined &&
    named.ecosystem === ecosystem &&
    packageNameKey(ecosystem, named.name) === packageNameKey(ecosystem, application)
  );
}
