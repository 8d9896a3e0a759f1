import type { Ecosystem } from '../model/findings';

/** Two names are of one package when their keys are equal. */
export function packageNameKey(ecosystem: Ecosystem | null, name: string): string {
  switch (ecosystem) {
    case 'PyPI':
      return name.toLowerCase().replace(/[-_.]+/g, '-');
    case 'crates.io':
      return name.toLowerCase().replaceAll('_', '-');
    case 'GitHub Actions':
    case 'NuGet':
    case 'Packagist':
      return name.toLowerCase();
    default:
      return name;
  }
}
