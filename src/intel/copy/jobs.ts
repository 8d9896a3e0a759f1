import { packLines } from '../../store/copy/pack';
import { buildCopy } from './build';
import { findInCopy } from './find';

export const copyJobs = { buildCopy, packLines, findInCopy };
