import path from 'node:path';
import { memoize } from 'es-toolkit';
import type { WhyNew } from '../../model/comparison';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { RatedFinding } from '../../model/findings';
import { packageNameKey } from '../../ecosystems/names';
import type { InputFiles } from '../inputFiles';
import type { ScanLocation } from '../options';
import { isInside } from '../targets';
import { toOccurrence, type Occurrences } from './occurrences';
import type { MergeBaseFiles } from './mergeBaseFiles';

function findProjectFolder(file: string): string {
  return path.join(path.dirname(file), kindOfFile(file)?.subfolder ? '..' : '');
}

/** Classifies the findings that come from files that git doesn't have: fresh reports and ignored lockfiles. */
export class UntrackedInputs {
  private readonly generated: ReadonlySet<string>;
  private readonly unreadThen: ReadonlySet<string>;
  private readonly hasSameInputs = memoize((file: string) => this.compareInputs(file));

  constructor(
    private readonly mergeBase: MergeBaseFiles,
    private readonly then: Occurrences,
    private readonly now: Occurrences,
    { dependencyFiles }: InputFiles,
    locations: readonly ScanLocation[],
  ) {
    // A lockfile that the search did not list can still be reached through its manifest.
    const notIgnored = new Set(dependencyFiles.filter((each) => !each.isGitIgnored).map(({ file }) => file));
    const isGenerated = (file: string): boolean =>
      kindOfFile(file)?.role === 'lockfile' &&
      !notIgnored.has(file) &&
      !mergeBase.entryOf(file) &&
      locations.some((location) => isInside(location.path, file));
    this.generated = new Set(now.result.inventory.files.map(({ file }) => file).filter(isGenerated));
    this.unreadThen = new Set(
      then.result.inventory.files.filter(({ status }) => status !== 'read').map(({ file }) => file),
    );
  }

  /** For a finding whose package was not seen at the merge base. Undefined if it was there all the same. */
  whyNew(rated: RatedFinding): WhyNew | undefined {
    const { file, reports, origin } = rated;
    if (file === null) {
      // A service's finding on another asset has nothing to do with this branch.
      const isCommitted = reports.some((report) => this.mergeBase.entryOf(report));
      return origin === 'service' ? undefined : isCommitted ? 'added' : 'unknown';
    }
    if (this.generated.has(file)) {
      return this.hasSameInputs(file) || this.hasSameParent(rated, file) ? undefined : 'unknown';
    }
    const isInInventory = this.now.exactly(toOccurrence(rated)).some((each) => !each.rated);
    if (isInInventory) {
      return this.unreadThen.has(file) ? 'unknown' : 'added';
    }
    return this.hasSameInputs(file) ? undefined : this.mergeBase.entryOf(file) ? 'unknown' : 'added';
  }

  private isUnchanged(file: string): boolean {
    return this.generated.has(file) || this.mergeBase.entryOf(file)?.isChanged === false;
  }

  /** A committed lockfile is enough. Any other file depends on those of its kind above and below it. */
  private compareInputs(file: string): boolean {
    const { files } = this.now.result.inventory;
    const own = files.find((each) => each.file === file);
    const folder = findProjectFolder(file);
    const isRelated = (other: string): boolean => isInside(other, folder) || isInside(folder, other);
    const standsAlone = !own || (kindOfFile(file)?.role !== 'manifest' && !this.generated.has(file));
    return (
      this.isUnchanged(file) &&
      (standsAlone ||
        files.every(
          (each) =>
            each.ecosystem !== own.ecosystem ||
            this.isUnchanged(each.file) ||
            !isRelated(path.dirname(each.file)),
        ))
    );
  }

  /** The direct dependency that brings the package in had the same exact version in this project. */
  private hasSameParent({ ecosystem, usage }: RatedFinding, file: string): boolean {
    const name = packageNameKey(ecosystem, usage.path[0] ?? '');
    const versions = this.now.inPlace({ name, place: file }).map(({ version }) => version);
    return this.then
      .named(name)
      .some(
        ({ version, place }) =>
          version !== null && versions.includes(version) && path.dirname(place) === findProjectFolder(file),
      );
  }
}
