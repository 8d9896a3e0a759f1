import { packLines } from './store/pack';
import { buildCopy } from './build';
import { findInCopy } from './find';
import { earliestNvdChange } from './nvdRecords';

export const copyJobs = { buildCopy, packLines, findInCopy, earliestNvdChange };
