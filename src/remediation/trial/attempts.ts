import { isAllowedBy } from '../../ecosystems/managers';
import { nextMajor } from '../../ecosystems/requirements';
import { compareVersions, isMajorUpgrade, releaseNumbers } from '../../ecosystems/versions';
import type { RatedFinding } from '../../model/findings';
import type { Obstacle } from '../../model/fixPlan';
import type { Progress } from '../../model/intel';
import { findVulnerability, isShared, type PackageGroup, regroup, takeApart } from '../groups';
import { isMajorChange, stepTarget } from '../steps';
import type { KnownVulnerability, VulnerabilityFinder } from '../vulnerabilities';
import { type Holders, type Movable, movableKey, type Moves } from './moves';
import type { Search, Target } from './search';
import type { Move } from './trials';
import { findNewest, listInstallable } from './versions';

/** How many other releases of a package are tried after the first choice was rejected. */
const MAX_OTHER_RELEASES = 3;
/** How many major versions are tried one by one, before the newest. */
const MAX_MAJORS = 3;

/** A target with open findings, as the trials so far have left it. */
interface OpenTarget extends Holders {
  readonly target: Target;
  /** With only the findings that the attempt is for. */
  readonly group: PackageGroup | undefined;
  /** The version that the advisories suggest for those. */
  readonly fix: string | undefined;
  /** Those that some release of the package may fix. */
  readonly fixable: readonly KnownVulnerability[];
}

/** The ways to clear a finding, from the smallest change to the largest. Each is tried for all findings at once. */
export class Attempts {
  private allowsMajor = false;

  constructor(
    private readonly search: Search,
    private readonly moves: Moves,
    private readonly find: VulnerabilityFinder,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

  async tryWithinMajor(): Promise<void> {
    await this.attempt('updates', (open) => (this.mayUpdateAlone(open) ? this.update(open.own) : []));
    await this.moves.loadMissingEdges();
    await this.attempt('updates of parents', ({ own, parents }) =>
      parents.length > 0 ? this.update([...parents, ...own]) : [],
    );
    await this.attempt('updates of parents', ({ own, ancestors }) =>
      ancestors.length > 0 ? this.update([...ancestors, ...own]) : [],
    );
    await this.tryTogetherThenApart('upgrades', (open, to) => this.upgradeOwn(open, to));
    await this.tryNewest((root) => nextMajor(root.from));
    await this.tryOlderParents();
    await this.tryTogetherThenApart('overrides', ({ group, own }, to) =>
      group ? this.moves.override(group, own, to) : [],
    );
  }

  async tryMajor(): Promise<void> {
    this.allowsMajor = true;
    await this.tryTogetherThenApart('major upgrades', (open, to) => this.upgradeOwn(open, to));
    const latest = await findNewest(
      this.search,
      this.moves,
      this.listOpen().flatMap((open) => this.listRoots(open).map((root) => ({ root, below: undefined }))),
    );
    for (let majors = 1; majors <= MAX_MAJORS + 1; majors++) {
      const limit = (root: Movable): string | undefined => {
        const below = Array.from({ length: majors + 1 }).reduce<string>(nextMajor, root.from);
        const newest = latest.get(movableKey(root));
        const isLast =
          majors > MAX_MAJORS ||
          (typeof newest === 'string' && compareVersions(root.ecosystem, newest, below) < 0);
        return isLast ? undefined : below;
      };
      await this.tryNewest(limit, latest);
    }
    // A dependency without a range has nothing to edit.
    await this.attempt('major upgrades', (open) =>
      this.listRoots(open).some(({ declarations }) =>
        declarations.every(({ dependency }) => !dependency.requirement?.value),
      )
        ? this.update([...open.ancestors, ...open.own])
        : [],
    );
  }

  private async attempt(
    what: string,
    propose: (open: OpenTarget) => Move[] | Promise<Move[]>,
  ): Promise<void> {
    const candidates = [];
    for (const open of this.listOpen()) {
      candidates.push({ target: open.target, moves: await propose(open) });
    }
    if (candidates.some(({ moves }) => moves.length > 0)) {
      this.onProgress?.({ message: `Trying ${what}` });
      await this.search.tryAll(candidates, this.allowsMajor);
    }
  }

  /** The packages that share a version with the vulnerable one may not have its fix. */
  private async tryTogetherThenApart(
    what: string,
    propose: (open: OpenTarget, to: string) => Move[],
  ): Promise<void> {
    await this.tryOwnVersions(what, propose);
    await this.attempt(what, (open) => {
      const { group, fix } = open;
      const vulnerable =
        group && isShared(group) ? group.packages.filter(({ findings }) => findings.length > 0) : [];
      const apart = takeApart(vulnerable);
      return apart && fix !== undefined ? propose({ ...open, group: apart }, fix) : [];
    });
  }

  /** Moves the vulnerable package itself: to the advisories' fix, and if that fails, to the next releases. */
  private async tryOwnVersions(
    what: string,
    propose: (open: OpenTarget, to: string) => Move[],
  ): Promise<void> {
    const hasFailed = this.watchFailures();
    await this.attempt(what, (open) => (open.fix === undefined ? [] : propose(open, open.fix)));
    for (let index = 0; index < MAX_OTHER_RELEASES; index++) {
      await this.attempt(what, async (open) => {
        const {
          own: [own],
          fix,
          fixable,
          target,
        } = open;
        const unnamed = fixable.filter(({ fixes }) => fixes.length === 0);
        const wanted = hasFailed(target) ? fixable : unnamed;
        // Listing takes a run of the tool, so it is done only for a package that this attempt can move.
        if (!own || wanted.length === 0 || propose(open, nextMajor(own.from) + '.0.0').length === 0) {
          return [];
        }
        const versions = (await listInstallable(this.search.trials, own)).filter(
          (version) =>
            version !== fix && (this.allowsMajor || !isMajorUpgrade(own.ecosystem, own.from, version)),
        );
        const clearsAll = versions.filter((version) => wanted.every((each) => !each.affects(version)));
        const clearsSome = versions.filter((version) => wanted.some((each) => !each.affects(version)));
        const version = (clearsAll.length > 0 ? clearsAll : clearsSome)[index];
        return version === undefined ? [] : propose(open, version);
      });
    }
  }

  /** Upgrades the direct dependencies that hold a finding to their newest versions under a limit. */
  private async tryNewest(
    limit: (root: Movable) => string | undefined,
    latest = new Map<string, string | Obstacle>(),
  ): Promise<void> {
    const isUpToDate = (root: Movable): boolean => {
      const newest = latest.get(movableKey(root));
      return this.allowsMajor
        ? newest === undefined ||
            (typeof newest === 'string' && !isMajorUpgrade(root.ecosystem, root.from, newest))
        : this.allowsWholeMajor(root);
    };
    const roots = this.listOpen()
      .flatMap((open) => this.listRoots(open))
      .filter((root) => !isUpToDate(root));
    const requests = roots
      .map((root) => ({ root, below: limit(root) }))
      .filter(({ below }) => below !== undefined);
    const newest = new Map([...latest, ...(await findNewest(this.search, this.moves, requests))]);
    await this.attempt(this.allowsMajor ? 'major upgrades' : 'upgrades', (open) =>
      this.upgradeRoots(open, (root) => {
        const version = isUpToDate(root) ? undefined : newest.get(movableKey(root));
        if (typeof version === 'object') {
          open.target.failures.push(version);
        }
        return typeof version === 'string' ? version : undefined;
      }),
    );
  }

  /** Where a parent's newest version was rejected, one below it may do. */
  private async tryOlderParents(): Promise<void> {
    for (let index = 1; index <= MAX_OTHER_RELEASES; index++) {
      await this.attempt('upgrades', async (open) => {
        const versions = new Map<Movable, string | undefined>();
        for (const root of open.target.failures.length > 0
          ? open.ancestors.filter(({ isDirect }) => isDirect)
          : []) {
          const listed = await listInstallable(this.search.trials, root);
          versions.set(
            root,
            listed.filter((each) => !isMajorUpgrade(root.ecosystem, root.from, each)).at(-1 - index),
          );
        }
        return this.upgradeRoots(open, (root) => versions.get(root));
      });
    }
  }

  private listOpen(): OpenTarget[] {
    return this.search.targets.flatMap((target) => {
      const open = this.search.listOpen(target).map(({ finding }) => finding);
      const isInReach = (finding: RatedFinding): boolean => {
        const [fix] = findVulnerability(target.group, finding, this.find)?.fixes ?? [];
        return fix === undefined || this.allowsMajor || !isMajorChange(target.group, fix);
      };
      const kept = new Set(open.filter(isInReach));
      const { packages, otherPackages } = target.group;
      const narrowed = packages.map((each) => ({
        ...each,
        findings: each.findings.filter((one) => kept.has(one)),
      }));
      const group = regroup(narrowed, otherPackages);
      const to = group && stepTarget(group, 'unlikely', this.find).to;
      const fix = to !== undefined && (this.allowsMajor || !isMajorChange(target.group, to)) ? to : undefined;
      const fixable = open
        .flatMap((finding) => findVulnerability(target.group, finding, this.find) ?? [])
        .filter(
          ({ obstacle }) =>
            !obstacle || ['fixed-after', 'pre-release', 'fix-unnamed'].includes(obstacle.code),
        );
      const suggested =
        kept.size === open.length && fixable.every(({ fixes }) => fixes.length > 0) ? fix : undefined;
      return open.length > 0
        ? { target, group, fix, fixable, ...this.moves.findHolders(target, suggested) }
        : [];
    });
  }

  /** Returns a test for the targets that have had a candidate rejected since now. */
  private watchFailures(): (target: Target) => boolean {
    const counts = new Map(this.search.targets.map((target) => [target, target.failures.length]));
    return (target) => target.failures.length > (counts.get(target) ?? 0);
  }

  /** False if a range is known to rule out every fix, which saves a trial. */
  private mayUpdateAlone({ own, fixable }: OpenTarget): boolean {
    return own.some((each) => {
      const ranges = [
        ...each.parents.map(({ range }) => range),
        ...each.declarations.map(({ dependency }) =>
          each.source.kind.role === 'lockfile' ? dependency.requirement?.value : undefined,
        ),
      ].flatMap((range) => (range ? [range] : []));
      const isAllowed = (to: string): boolean =>
        ranges.every((range) => isAllowedBy(each.manager, range, { ...each, to }));
      // A range that does not allow the installed version is overridden, or was not understood.
      return fixable.some(
        ({ fixes }) => fixes.length === 0 || fixes.some(isAllowed) || !isAllowed(each.from),
      );
    });
  }

  /** Whether an update has tried its newest version already. */
  private allowsWholeMajor(root: Movable): boolean {
    const [major, minor] = releaseNumbers(root.from);
    const last = isMajorUpgrade(root.ecosystem, root.from, `${major}.${minor + 1n}.0`)
      ? `${major}.${minor}.99999`
      : `${major}.99999.0`;
    return (
      this.moves.update(root).length > 0 &&
      root.declarations.every(({ dependency }) =>
        isAllowedBy(root.manager, dependency.requirement?.value ?? '', { ...root, to: last }),
      )
    );
  }

  private listRoots({ own, ancestors, fixable }: OpenTarget): Movable[] {
    return [...(fixable.length > 0 ? own : []), ...ancestors].filter(({ isDirect }) => isDirect);
  }

  private update(packages: readonly Movable[]): Move[] {
    return packages.flatMap((each) => this.moves.update(each, this.allowsMajor));
  }

  private upgradeOwn({ group, own, target }: OpenTarget, to: string): Move[] {
    // Where a parent pins the package too, the plan without a tool adds an override. That comes later here.
    const isPinnedToo = own.some(({ parents, manager }) => parents.length > 0 && !manager.prefersDirect);
    return isPinnedToo
      ? own.filter(({ isDirect }) => isDirect).flatMap((each) => this.moves.upgrade(each, to))
      : this.moves.upgradeGroup(group ?? target.group, own, to);
  }

  /** What lies between is updated too, as a new range may still allow the locked version. */
  private upgradeRoots(open: OpenTarget, choose: (root: Movable) => string | undefined): Move[] {
    const upgrades = this.listRoots(open).flatMap((root) => {
      const version = choose(root);
      return version === undefined ? [] : this.moves.upgrade(root, version);
    });
    const rest = [...open.ancestors, ...open.own].filter(
      ({ name, from }) => !upgrades.some((move) => move.name === name && move.from === from),
    );
    return upgrades.length > 0 ? [...upgrades, ...rest.flatMap((each) => this.moves.update(each))] : [];
  }
}
