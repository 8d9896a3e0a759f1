import { satisfies as satisfiesPep440 } from '@renovatebot/pep440';
import { satisfies as satisfiesGem } from '@renovatebot/ruby-semver';
import satisfies from 'semver/functions/satisfies';
import type { EcosystemName } from '../../model/findings';
import { compareVersions } from '../../ecosystems/versions';

/** Whether a parent's range allows a version. A range that can't be read allows nothing. */
export function allows(ecosystem: EcosystemName, range: string, version: string): boolean {
  const alternatives = range.split(/\|\|?/).map((alternative) => alternative.trim());
  switch (ecosystem) {
    case 'PyPI':
      return alternatives.some((alternative) => allowsInPython(alternative, version));
    case 'RubyGems':
      return /^[\w\s.,<>=!~]+$/.test(range) && satisfiesGem(version, range);
    case 'Packagist':
      return alternatives.some((alternative) => allowsInComposer(alternative, version));
    default:
      return satisfies(version, range);
  }
}

/** Poetry adds npm's `^` and `~`, and bare versions, to Python's own operators. */
function allowsInPython(range: string, version: string): boolean {
  if (/^(?:\^|~(?!=))/.test(range)) {
    return satisfies(inThreeParts(version), range);
  }
  return ['', '*'].includes(range) || satisfiesPep440(version, range.replace(/^\d/, '==$&'));
}

function allowsInComposer(range: string, version: string): boolean {
  const exclusion = /!= *(v?[\d.]+)/g;
  const isExcluded = [...range.matchAll(exclusion)].some(
    ([, excluded = '']) => compareVersions('Packagist', excluded, version) === 0,
  );
  return !isExcluded && satisfies(inThreeParts(version), fromComposer(range.replace(exclusion, '')));
}

function inThreeParts(version: string): string {
  return `${version}.0.0`.split('.', 3).join('.');
}

/** Composer's `~1.2` allows all of 1.x, and its bare `1.2` only 1.2.0. */
function fromComposer(range: string): string {
  return range
    .replace(/@\w+/g, '')
    .replaceAll(',', ' ')
    .replace(/~v?(\d+)\.(\d+)(?![\d.])/g, '>=$1.$2 $1.x')
    .replace(/^v?\d+\.\d+$/, '$&.0');
}
