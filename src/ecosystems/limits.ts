import { LensError } from '../base/errors';
import { formatNumber } from '../model/wording';
import { MIB } from '../base/sizes';
import { checkTokenCount } from '../syntax/errors';

export const MAX_DEPENDENCY_FILE_BYTES = 64 * MIB;

/** For a file that people edit. The largest real ones have about 1 MB and 200,000 tokens. */
export const MAX_BUILD_FILE_BYTES = 4 * MIB;
const MAX_BUILD_FILE_TOKENS = 500_000;

/** A parser needs some hundred bytes for each token, so size alone would not bound its memory. */
export function checkBuildFileSize(text: string): void {
  if (text.length > MAX_BUILD_FILE_BYTES) {
    throw new LensError(
      'limit',
      `It is larger than the limit of ${MAX_BUILD_FILE_BYTES / MIB} MB for a build file.`,
    );
  }
  checkTokenCount(text, MAX_BUILD_FILE_TOKENS);
}

/** How many other files one build file may apply or import. */
export const MAX_INCLUDED_FILES = 100;

/** Real paths have at most a few dozen steps. Longer ones are left out, so that memory stays linear. */
export const MAX_PATH_LENGTH = 100;

/** The largest real modules have about 1,000. */
const MAX_DEPENDENCIES = 20_000;

/** For a build file, which can lead to many more dependencies than it has lines. */
export function checkDependencyCount(count: number): void {
  if (count > MAX_DEPENDENCIES) {
    throw new LensError(
      'limit',
      `It has more than the limit of ${formatNumber(MAX_DEPENDENCIES)} dependencies.`,
    );
  }
}
