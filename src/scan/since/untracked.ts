import path from 'node:path';
import { memoize, once } from 'es-toolkit';
import type { WhyNew } from '../../model/comparison';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { RatedFinding } from '../../model/findings';
import { packageNameKey } from '../../ecosystems/names';
import type { InputFiles } from '../inputFiles';
import type { ScanLocation } from '../options';
import { toOccurrence, type Occurrences } from './occurrences';
import type { MergeBaseFiles } from './mergeBaseFiles';
import { findProject } from '../../model/inventory';
import { isInside, foldersUpFrom } from '../../workspace/paths';

function findProjectFolder(file: string): string {
  return path.join(path.dirname(file), kindOfFile(file)?.subfolder ? '..' : '');
}

/** Classifies the findings that come from files that git doesn't have: fresh reports and ignored lockfiles. */
export class UntrackedInputs {
  private readonly generated: ReadonlySet<string>;
  private readonly unreadThen: ReadonlySet<string>;
  private readonly changed = once(() => this.findChangedFolders());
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
      locations.some((location) => isInside(file, location.path));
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
    const own = findProject(this.now.result.inventory, file);
    const standsAlone = !own || (kindOfFile(file)?.role !== 'manifest' && !this.generated.has(file));
    const { folders, above } = this.changed();
    const keys = foldersUpFrom(findProjectFolder(file)).map((folder) => `${own?.ecosystem} ${folder}`);
    return (
      this.isUnchanged(file) &&
      (standsAlone || !(above.has(keys[0] ?? '') || keys.some((key) => folders.has(key))))
    );
  }

  /** By ecosystem: the folders that have a changed dependency file, and all that are above one. */
  private findChangedFolders(): Record<'folders' | 'above', Set<string>> {
    const lists = this.now.result.inventory.files
      .filter(({ file }) => !this.isUnchanged(file))
      .map(({ file, ecosystem }) =>
        foldersUpFrom(path.dirname(file)).map((folder) => `${ecosystem} ${folder}`),
      );
    return { folders: new Set(lists.flatMap((keys) => keys.slice(0, 1))), above: new Set(lists.flat()) };
  }

  /** The direct dependency that brings the package in had the same exact version in this project. */
  private hasSameParent({ ecosystem, usage }: RatedFinding, file: string): boolean {
    const name = packageNameKey(ecosystem, usage.path[0] ?? '');
    const versions = this.now.inPlace({ name, place: file }).map(({ version }) => version);
    const owner = this.then.owners.get(this.now.findOwner(file)?.key ?? '');
    return (owner ? this.then.inOwner(name, owner) : []).some(
      ({ version }) => version !== null && versions.includes(version),
    );
  }
}
