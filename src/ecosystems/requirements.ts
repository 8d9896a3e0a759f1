import type { EcosystemName } from '../model/findings';
import { findEcosystem } from '.';
import type { RangeRules } from './ecosystem';
import { compareVersions, releaseNumbers } from './versions';

/** An operator, a `v`, and a version that may hold wildcards. */
const CLAUSE = /(===|==|~=|~>|>=|<=|!=|[=<>^~])?( *v?)(\d[\w.+!*-]*|[*x][.*x]*)/gi;
const WILDCARD = /(^|\.)[*x](\.|$)/i;
/** Composer also takes a single bar, and Mix a word. */
const ALTERNATIVES = /\|\|?| or /;
/** Without its pre-release or build label, a lower bound still allows the same releases. */
const BOUND_LABEL = /((?:\^|~>?|>=) *\d+\.\d+\.\d+)[-+][\w.+-]+/g;
const UPPER_BOUNDS = ['<', '<='];

export function rangeRules(ecosystem: EcosystemName | null): RangeRules {
  return findEcosystem(ecosystem)?.ranges ?? { syntax: 'operators' };
}

const isLowerBound = (operator = ''): boolean => ![...UPPER_BOUNDS, '!='].includes(operator);

/** The lowest version that a requirement allows, where it names one. */
export function lowestAllowedVersion(ecosystem: EcosystemName, requirement: string): string | undefined {
  const floors = requirement.split(ALTERNATIVES).map((alternative) => {
    const bounds = [...alternative.matchAll(CLAUSE)].filter(([, operator]) => isLowerBound(operator));
    // Only an operator shows that a later version is a lower bound too.
    return /^[a-z]{2}|^[[(] *,/i.test(alternative.trim())
      ? undefined
      : bounds
          .filter(([, operator], at) => at === 0 || operator?.startsWith('>'))
          .map(([, , , bound = '']) => bound.replace(/\.?[*x+](\..*)?$/i, ''))
          .sort((a, b) => compareVersions(ecosystem, a, b))
          .at(-1);
  });
  return floors.every(Boolean)
    ? floors.sort((a = '', b = '') => compareVersions(ecosystem, a, b))[0]
    : undefined;
}

/**
 * Whether a range certainly excludes a version. Only numbers are compared, as package managers disagree on
 * pre-releases and branches.
 */
export function rulesOut(ecosystem: EcosystemName, requirement: string, labeled: string): boolean {
  const range = requirement.replace(BOUND_LABEL, '$1');
  const version = labeled.replace(/\+[\w.]+$/, '');
  if (!isPlainRange(range, version)) {
    return false;
  }
  const actual = versionNumbers(version);
  const fails = ([, operator = '', , written = '']: RegExpMatchArray): boolean => {
    const bound = versionNumbers(written);
    const differences = bound.map((part, at) => (actual[at] ?? 0) - part);
    const order = differences.find(Boolean) ?? 0;
    if (!isLowerBound(operator)) {
      return operator === '<' ? order >= 0 : operator === '<=' && order > 0;
    }
    return order < 0 || differences.slice(0, countFixedParts(ecosystem, operator, bound)).some(Boolean);
  };
  return range.split(ALTERNATIVES).every((alternative) => [...alternative.matchAll(CLAUSE)].some(fails));
}

/** Whether `rulesOut` can compare the two. */
export function isPlainRange(range: string, version: string): boolean {
  return /^v?\d+(\.\d+)*$/.test(version) && /^[\d\s.,<>=!~^|*x"']+$/.test(range.replace(/ (?:and|or) /g, ''));
}

function versionNumbers(version: string): number[] {
  return version.match(/\d+/g)?.map(Number) ?? [];
}

/** How many of a lower bound's numbers a version must share. */
function countFixedParts(ecosystem: EcosystemName, operator: string, bound: readonly number[]): number {
  const { bareVersion, isCaretLoose, isTildeLoose } = rangeRules(ecosystem);
  if (operator.startsWith('>') || (operator === '' && bareVersion === 'minimum')) {
    return 0;
  }
  if (operator === '^' || (operator === '' && bareVersion === 'caret')) {
    return Math.min(bound.findIndex(Boolean) + 1, isCaretLoose ? 2 : Infinity);
  }
  if (operator === '~' && !isTildeLoose) {
    return 2;
  }
  return operator.startsWith('~') ? Math.max(bound.length - 1, 1) : bound.length;
}

/** The requirement with `version` as its lowest, and the same operator. Undefined for a tag such as `latest`. */
export function upgradeRequirement(
  ecosystem: EcosystemName,
  requirement: string,
  version: string,
): string | undefined {
  const bare = version.replace(/^v/, '');
  const { syntax } = rangeRules(ecosystem);
  if (syntax === 'intervals') {
    return upgradeInterval(ecosystem, requirement, bare);
  }
  if (syntax === 'exact') {
    // Without the suffix, Go would look for the module under a `/v2` path.
    const suffix = requirement.endsWith('+incompatible') && !bare.includes('+') ? '+incompatible' : '';
    return `${requirement.startsWith('v') ? 'v' : ''}${bare}${suffix}`;
  }
  if (/^(?!v\d|x\b)[a-z]/i.test(requirement)) {
    return undefined;
  }
  // Alternatives below the fix would let an affected version back in.
  const alternatives = requirement.split(ALTERNATIVES).map((alternative) => alternative.trim());
  const isAbove = (alternative: string): boolean =>
    compareVersions(ecosystem, lowestAllowedVersion(ecosystem, alternative) ?? '0', bare) > 0;
  const below = alternatives.findLast((alternative) => !isAbove(alternative));
  const upgraded = below === undefined ? [] : [upgradeClauses(ecosystem, below, bare)];
  return [...upgraded, ...alternatives.filter(isAbove)].join(requirement.includes(' or ') ? ' or ' : ' || ');
}

function upgradeClauses(ecosystem: EcosystemName, requirement: string, version: string): string {
  const [, hyphenEnd] = requirement.split(' - ');
  if (hyphenEnd !== undefined) {
    return compareVersions(ecosystem, hyphenEnd, version) >= 0 ? `${version} - ${hyphenEnd}` : `^${version}`;
  }
  const upgraded = requirement.replace(
    CLAUSE,
    (clause, operator: string | undefined, space: string, bound: string) => {
      if (isLowerBound(operator)) {
        const raised = raiseClause(ecosystem, operator ?? '', bound, version);
        return operator ? raised.replace(/^\D*/, `$&${space}`) : space.replace('v', '') + raised;
      }
      const room = compareVersions(ecosystem, bound, version);
      const excludes = operator === '<' ? room <= 0 : operator === '<=' && room < 0;
      return excludes ? `<${space}${nextMajor(version)}` : clause;
    },
  );
  if ([...requirement.matchAll(CLAUSE)].some(([, operator]) => isLowerBound(operator))) {
    // A clause that was added for the floor may be there already.
    return upgraded.replace(/(>=[^\s,]+)[\s,]+\1(?![\w.])/, '$1');
  }
  const { separator = ',' } = rangeRules(ecosystem);
  // Without a separator, each clause is a string of its own, so none can be added inside the quotes.
  return separator === null ? upgraded : [`>=${version}`, upgraded].filter(Boolean).join(separator);
}

/** One lower bound, raised to the version. It allows as many of the later versions as it did. */
function raiseClause(ecosystem: EcosystemName, operator: string, bound: string, version: string): string {
  const { separator = ',', isTildeLoose } = rangeRules(ecosystem);
  const kept = lowerOperator(ecosystem, operator, bound);
  const written = versionNumbers(/^[\d.]*/.exec(bound)?.[0] ?? '');
  const release = versionNumbers(/^[\d.]*/.exec(version)?.[0] ?? '');
  if (kept === '~>' || kept === '~=' || (kept === '~' && isTildeLoose)) {
    // Only the last number may rise, so their count must stay.
    const length = Math.max(2, written.length + Number(WILDCARD.test(bound)));
    const short = Array.from({ length }, (_, at) => release[at] ?? 0).join('.');
    if (compareVersions(ecosystem, short, version) >= 0 || separator === null) {
      return kept + (release.length === length ? version : short);
    }
    return release.length > length ? `${kept}${short}${separator}>=${version}` : kept + version;
  }
  const isCaret = kept === '^' || (kept === '' && rangeRules(ecosystem).bareVersion === 'caret');
  // `^0` and `~1` allow a whole major version, and `^0.3.2` and `~1.3.2` don't.
  if (written.length === 1 && (kept === '~' || (isCaret && release[0] === 0))) {
    return release[0] === 0 ? `>=${version}${separator ?? ''}<1` : `^${version}`;
  }
  return kept + version;
}

/** A wildcard has no room for a full version, so it becomes the operator that allows as much. */
function lowerOperator(ecosystem: EcosystemName, operator: string, bound: string): string {
  const fixedParts = bound.split(WILDCARD)[0]?.split('.').filter(Boolean).length ?? 0;
  const { bareVersion, compatibleOperator } = rangeRules(ecosystem);
  const isOpen = WILDCARD.test(bound) || (bareVersion === 'wildcard' && fixedParts < 3);
  if (operator === '>' || fixedParts === 0) {
    return '>=';
  }
  if (!isOpen || !['', '=', '=='].includes(operator)) {
    return operator;
  }
  return compatibleOperator ?? (fixedParts === 1 ? '^' : '~');
}

/** The first version that may break a user of this one. */
export function nextMajor(version: string): string {
  const [major, minor] = releaseNumbers(version);
  return major === 0n ? `0.${minor + 1n}` : `${major + 1n}`;
}

/** `1.2`, `[1.2]` or `[1.2,2.0)`. */
function upgradeInterval(ecosystem: EcosystemName, requirement: string, version: string): string {
  if (/^(?:latest\.|LATEST$|RELEASE$)/.test(requirement)) {
    return requirement;
  }
  // Gradle's `1.+` and NuGet's `1.*` take the newest version that starts so.
  const [, start, wildcard] = /^((?:\d+\.)*)([+*])$/.exec(requirement) ?? [];
  if (start !== undefined) {
    return [...releaseNumbers(version).slice(0, versionNumbers(start).length), wildcard].join('.');
  }
  if (!/^[[(\]]/.test(requirement)) {
    return version;
  }
  const [, end, bracket = ')'] = /,([^,]*)([[\])])$/.exec(requirement) ?? [];
  if (end === undefined) {
    return `[${version}]`;
  }
  const holds = end.trim() === '' || compareVersions(ecosystem, end, version) > 0;
  return holds ? `[${version},${end}${bracket}` : `[${version},${nextMajor(version)})`;
}
