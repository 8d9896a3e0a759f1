import satisfies from 'semver/functions/satisfies';
import { compareVersions, releaseNumbers } from '../../versions';

export function satisfiesComposer(range: string, version: string): boolean {
  return range.split(/\|\|?/).some((each) => satisfiesAlternative(each.trim(), version));
}

function satisfiesAlternative(range: string, version: string): boolean {
  const exclusion = /!= *(v?[\d.]+)/g;
  const isExcluded = [...range.matchAll(exclusion)].some(
    ([, excluded = '']) => compareVersions('Packagist', excluded, version) === 0,
  );
  return (
    !isExcluded && satisfies(releaseNumbers(version).join('.'), toSemverRange(range.replace(exclusion, '')))
  );
}

/** Composer's `~1.2` allows all of 1.x, and its bare `1.2` only 1.2.0. */
function toSemverRange(range: string): string {
  return range
    .replace(/@\w+/g, '')
    .replaceAll(',', ' ')
    .replace(/~v?(\d+)\.(\d+)(?![\d.])/g, '>=$1.$2 $1.x')
    .replace(/^v?\d+\.\d+$/, '$&.0');
}
