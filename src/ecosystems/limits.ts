import { LensError } from '../base/errors';
import { formatNumber } from '../model/wording';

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
