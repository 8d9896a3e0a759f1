import { semver } from '../../versioning/semver';
import type { Ecosystem } from '../ecosystem';
import { ACTIONS_META } from './meta';

export const ACTIONS: Ecosystem = {
  ...ACTIONS_META,
  // `pkg:github` is any repository, so it can't be read as an action.
  purlType: 'githubactions',
  scannerPurlType: 'github',
  scannerNames: ['github-action'],
  names: { form: /^[\w.-]+\/[\w./-]+$/, example: 'actions/checkout', key: (name) => name.toLowerCase() },
  versions: {
    order: semver,
    toOsv: () => null,
    isMovingTag: (version) => /^v?\d+(?:\.\d+)?$/.test(version),
    inSbom: /^v?(\d+\.\d+\.\d+)$/,
  },
  ranges: { syntax: 'exact' },
  readers: async () => ({ 'action.yml': (await import('./workflow')).readGithubActions }),
};
