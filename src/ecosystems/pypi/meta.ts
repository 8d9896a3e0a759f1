import type { EcosystemMeta } from '../ecosystem';

export const PYPI_META = {
  name: 'PyPI',
  formats: {
    'requirements.txt': {
      role: 'manifest',
      manifest: 'pyproject.toml',
      withoutLockfile: 'pins-only',
      lock: 'pip freeze',
      names: [
        '*requirements*',
        'requirements/*',
        'requirements/*/*',
        'requirements/*/*/*',
        'requirements.d/*',
        'reqs/*',
      ].flatMap((stem) => [`${stem}.txt`, `${stem}.in`]),
      mayBeEmpty: true,
      install: 'pip install -r',
    },
    'pyproject.toml': { role: 'manifest', lock: 'uv lock', install: 'pip install .' },
    'setup.cfg': {
      role: 'manifest',
      lockedAs: 'pyproject.toml',
      mayBeEmpty: true,
      lock: 'pip-compile setup.cfg',
      install: 'pip install .',
    },
    'poetry.lock': { role: 'lockfile', manifest: 'pyproject.toml', install: 'poetry lock' },
    'uv.lock': { role: 'lockfile', manifest: 'pyproject.toml', install: 'uv sync' },
    'pdm.lock': { role: 'lockfile', manifest: 'pyproject.toml', install: 'pdm lock' },
    'pylock.toml': {
      role: 'lockfile',
      manifest: 'pyproject.toml',
      names: ['pylock.toml', 'pylock.*.toml'],
      install: 'pip lock .',
    },
    'requirements.lock': {
      role: 'lockfile',
      manifest: 'pyproject.toml',
      names: ['*requirements*.lock'],
      install: 'rye sync',
    },
    Pipfile: { role: 'manifest', lock: 'pipenv lock', install: 'pipenv install' },
    'Pipfile.lock': { role: 'lockfile', manifest: 'Pipfile', install: 'pipenv install' },
    'script.py': {
      role: 'manifest',
      incidental: /[\\/](?!setup\.|conanfile\.|test_)[^\\/]*\.py$/i,
      sourceMark: /[\\/]__init__\.py$/,
      withoutLockfile: 'declared-only',
    },
    'script.py.lock': { role: 'lockfile', names: ['*.py.lock'], install: 'uv lock --script' },
    'library.whl': { role: 'lockfile', incidental: /\.whl$/i, isBinary: true, isOnePerFolder: true },
  },
  unsupported: {
    manifests: ['setup.py'],
    resolvedAs: { 'setup.py': 'pyproject.toml' },
    // An application's own module can have that name too.
    content: { 'setup.py': /\b(?:setuptools|distutils|skbuild|install_requires)\b|^[ \t]*setup\(/m },
  },
} satisfies EcosystemMeta;
