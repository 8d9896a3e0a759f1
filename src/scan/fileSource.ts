import type { Disk } from '../workspace/disk';
import type { findFiles } from '../workspace/findFiles';
import type { readText } from '../workspace/readFile';

/** What the pipeline reads in place of the disk, such as the files of an earlier commit. */
export interface FileSource extends Disk {
  readonly findFiles: typeof findFiles;
  readonly readText: typeof readText;
}
