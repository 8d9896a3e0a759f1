import type { ToolFiles } from '../../../workspace/runner/toolFiles';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];

export const PYTHON_FILES: ToolFiles = {
  below: [...MANIFESTS, 'uv.lock', 'poetry.lock', 'poetry.toml', '*.whl'],
  above: ['uv.toml'],
  home: ['.config/uv/uv.toml', '.config/pip/pip.conf', '.pip/pip.conf'],
  references: {
    in: [...MANIFESTS, '*.txt', '*.in', '*.pip'],
    pattern: String.raw`(?:(?:^|\n)\s*(?:-[rcef]|--requirement|--constraint|--editable|--find-links)[\s=]*|(?:^|\n)(?=\.)|\bfile:\s*|["'])([^"'\s:[#]{1,200})`,
  },
};

/** Where the project's own build backend has to run, it may import any of the project's modules. */
export const PYTHON_SOURCE_FILES: ToolFiles = {
  ...PYTHON_FILES,
  below: [...PYTHON_FILES.below, '*.py', '{README,LICENSE,LICENCE,VERSION}*', '*requirements*.{txt,in}'],
};

/** Metadata that is computed, or a dependency on a folder, whose own may be. */
const NEEDS_BUILD = /^\s*(?:dynamic\s*=|-e\b|--editable|\.)|\bsetup\(|^\[options\]|\b(?:path|members)\s*=/m;

export function pythonFilesFor(manifestText: string): ToolFiles {
  return NEEDS_BUILD.test(manifestText) ? PYTHON_SOURCE_FILES : PYTHON_FILES;
}

/** The copy has no git history to take the project's version from, and no result depends on it. */
export const PYTHON_ENV = {
  SETUPTOOLS_SCM_PRETEND_VERSION: '0.0.0',
  UV_PROJECT: undefined,
  UV_WORKING_DIR: undefined,
  UV_FROZEN: undefined,
  UV_LOCKED: undefined,
};
