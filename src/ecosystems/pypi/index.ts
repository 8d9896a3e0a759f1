import { pep440 } from '../../versioning/pep440';
import type { Ecosystem } from '../ecosystem';
import { PYPI_META } from './meta';

/** PEP 503. */
const normalize = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export const PYPI: Ecosystem = {
  ...PYPI_META,
  purlType: 'pypi',
  scannerNames: ['pip', 'pipenv', 'poetry', 'uv', 'python', 'python-pkg'],
  names: {
    form: /^[\w.-]+$/,
    example: 'requests',
    key: normalize,
    osvSpellings: (name) => [normalize(name)],
  },
  versions: { order: pep440 },
  ranges: { syntax: 'operators', compatibleOperator: '~=' },
  readers: async () => (await import('./readers')).PYPI_READERS,
  privateRegistries: { load: async () => (await import('./privateNames')).findPrivatePythonNames },
  source: async () => (await import('./source')).PYPI_SOURCE,
  managers: async () => (await import('./managers')).PYPI_MANAGERS,
};
