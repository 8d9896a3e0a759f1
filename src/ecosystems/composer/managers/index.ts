import path from 'node:path';
import satisfies from 'semver/functions/satisfies';
import { nodeAt } from '../../../syntax/tree';
import { hasFormat, toolCommand, updating } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { compareVersions, releaseNumbers } from '../../versions';

const composer: PackageManager = {
  name: 'Composer',
  handles: hasFormat('composer.lock'),
  ...updating(({ name }) => toolCommand('composer update --with-all-dependencies', name)),
  updatesParents: true,
  satisfies: (range, version) =>
    range.split(/\|\|?/).some((each) => satisfiesAlternative(each.trim(), version)),
  listNotes({ project, source, name }) {
    const manifest = project.readTree(path.join(path.dirname(source.file), 'composer.json'));
    return nodeAt(manifest, 'extra', 'patches', name) ? ['patched'] : [];
  },
};

export const COMPOSER_MANAGERS = [composer];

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
