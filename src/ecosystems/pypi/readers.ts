import type { Readers } from '../ecosystem';
import type { PYPI_META } from './meta';
import { readPdmLock } from './pdmLock';
import { readPipfile } from './pipfile';
import { readPipfileLock } from './pipfileLock';
import { readPoetryLock } from './poetryLock';
import { readPylock } from './pylock';
import { readPyproject } from './pyproject';
import { readRequirementsLock } from './requirementsLock';
import { readRequirementsTxt } from './requirementsTxt';
import { readUvLock } from './uvLock';

export const PYPI_READERS: Readers<typeof PYPI_META> = {
  'requirements.txt': readRequirementsTxt,
  'pyproject.toml': readPyproject,
  'poetry.lock': readPoetryLock,
  'uv.lock': readUvLock,
  'pdm.lock': readPdmLock,
  'pylock.toml': readPylock,
  'requirements.lock': readRequirementsLock,
  Pipfile: readPipfile,
  'Pipfile.lock': readPipfileLock,
};
