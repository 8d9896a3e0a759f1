import { partition, uniqBy } from 'es-toolkit';
import { indexBy } from '../../base/lists';
import { isMajorUpgrade, isUnwantedPrerelease } from '../../ecosystems/versions';
import type { RatedFinding } from '../../model/findings';
import type { Obstacle } from '../../model/fixPlan';
import type { PackageNode } from '../../model/graph';
import { isAtLeast } from '../../model/verdict';
import type { PackageGroup } from '../groups';
import { toPlanned } from '../steps';
import type { Move, Outcome, Trials } from './trials';

/** A finding, with the file that fixes its package's version. */
export interface Tracked {
  readonly finding: RatedFinding;
  readonly source: string;
}

/** A group whose findings the trials are for. */
export interface Target {
  readonly group: PackageGroup;
  readonly wanted: readonly Tracked[];
  /** What the plan without a tool found in the way. */
  readonly obstacle?: Obstacle;
  /** Why each candidate was rejected, in the order of the trials. */
  readonly failures: Obstacle[];
  /** The package in which a trial found an affected copy bundled. */
  bundledIn?: string;
}

/** The moves that may clear one target's findings. */
export interface Candidate {
  readonly target: Target;
  readonly moves: readonly Move[];
}

/** Candidates that worked together, on top of the earlier rounds. */
export interface Round {
  readonly candidates: readonly Candidate[];
  readonly before: Outcome;
  readonly after: Outcome;
  readonly allowsMajor: boolean;
}

export function isCleared(baseline: Outcome, outcome: Outcome, { finding, source }: Tracked): boolean {
  const first = baseline.state(source);
  // A report may list a package that the files don't.
  const wasThere = first.copies(finding.packageName ?? '', finding.version).length > 0;
  return wasThere && outcome.state(source).findAffected(first, finding).length === 0;
}

/** The copies that a move's package has become. */
export function findMoved(baseline: Outcome, outcome: Outcome, { source, name, from }: Move): PackageNode[] {
  const first = baseline.state(source);
  const isOld = ({ version }: PackageNode): boolean =>
    first.copies(name, from).some((old) => old.version === version);
  return outcome
    .state(source)
    .findSuccessors(first, name, from)
    .filter((node) => !isOld(node));
}

/** Tries all items at once, and each half only if that fails. `attempt` returns false for a failure. */
export async function splitOnFailure<Item>(
  items: readonly Item[],
  attempt: (some: readonly Item[]) => Promise<boolean>,
): Promise<void> {
  if (items.length > 0 && !(await attempt(items)) && items.length > 1) {
    const half = Math.ceil(items.length / 2);
    await splitOnFailure(items.slice(0, half), attempt);
    await splitOnFailure(items.slice(half), attempt);
  }
}

/** Keeps the candidates that work. `current` is always a trial of all that were kept, together. */
export class Search {
  readonly rounds: Round[] = [];
  current: Outcome;
  private readonly tried = new Set<string>();

  constructor(
    readonly trials: Trials,
    readonly baseline: Outcome,
    readonly targets: readonly Target[],
  ) {
    this.current = baseline;
  }

  get moves(): Move[] {
    return this.rounds.flatMap(({ candidates }) => candidates.flatMap(({ moves }) => moves));
  }

  listOpen({ wanted }: Target, outcome = this.current): Tracked[] {
    return wanted.filter((each) => !isCleared(this.baseline, outcome, each));
  }

  async tryAll(candidates: readonly Candidate[], allowsMajor: boolean): Promise<void> {
    const untried = candidates.filter(({ target, moves }) => {
      const key = JSON.stringify([this.targets.indexOf(target), moves]);
      return moves.length > 0 && !this.tried.has(key) && this.tried.add(key);
    });
    await splitOnFailure(untried, (some) => this.tryTogether(some, allowsMajor));
  }

  private async tryTogether(given: readonly Candidate[], allowsMajor: boolean): Promise<boolean> {
    const candidates = given.filter(({ target }) => this.listOpen(target).length > 0);
    if (candidates.length === 0) {
      return true;
    }
    // Only a single candidate is known to be the cause.
    const fail = (obstacle: Obstacle): boolean => {
      const [only, ...others] = candidates;
      if (others.length === 0) {
        only?.target.failures.push(obstacle);
      }
      return others.length === 0;
    };
    const after = await this.trials.run([...this.moves, ...candidates.flatMap(({ moves }) => moves)]);
    if ('code' in after) {
      await this.trials.requireWorkingTools();
      return fail(after);
    }
    const isUndone = (each: Tracked): boolean =>
      isCleared(this.baseline, this.current, each) && !isCleared(this.baseline, after, each);
    if (this.targets.some(({ wanted }) => wanted.some(isUndone))) {
      return fail({ code: 'not-together' });
    }
    candidates.forEach(({ target }) => this.recordBundled(target, after));
    const useful = candidates.filter(
      (each) => this.listCleared(each, after).length > 0 && (allowsMajor || !this.changesMajor(each, after)),
    );
    if (useful.length < candidates.length) {
      return this.tryTogether(useful, allowsMajor);
    }
    const rejections = await this.findRejections(candidates, after);
    if (!rejections) {
      return false;
    }
    rejections.forEach((obstacle, { target }) => target.failures.push(obstacle));
    if (rejections.size > 0) {
      return this.tryTogether(
        candidates.filter((each) => !rejections.has(each)),
        allowsMajor,
      );
    }
    this.rounds.push({ candidates, before: this.current, after, allowsMajor });
    this.current = after;
    return true;
  }

  private recordBundled(target: Target, after: Outcome): void {
    const [parent] = this.listOpen(target, after).flatMap(({ finding, source }) =>
      after.state(source).findBundling(this.baseline.state(source), finding),
    );
    target.bundledIn ??= parent?.name;
  }

  private listCleared({ target }: Candidate, after: Outcome): RatedFinding[] {
    return this.listOpen(target)
      .filter((each) => isCleared(this.baseline, after, each))
      .map(({ finding }) => finding);
  }

  /** Whether a direct dependency gets a new major version, as an open range can give it. */
  private changesMajor({ moves }: Candidate, after: Outcome): boolean {
    return moves.some((move) =>
      findMoved(this.baseline, after, move).some(
        (node) =>
          after.state(move.source).isDirect(node) &&
          isMajorUpgrade(node.ecosystem, move.from ?? '', node.version ?? ''),
      ),
    );
  }

  /** Undefined if a finding was added, and it takes smaller trials to tell by which candidate. */
  private async findRejections(
    candidates: readonly Candidate[],
    after: Outcome,
  ): Promise<Map<Candidate, Obstacle> | undefined> {
    const rejections = await this.findBadVersions(candidates, after);
    const added = [...this.trials.sources.keys()].flatMap((source) =>
      after
        .state(source)
        .findIntroduced(this.baseline.state(source))
        .filter((finding) => this.current.state(source).findSame(finding).length === 0)
        .map((finding) => ({ finding, source })),
    );
    const blamed: [Candidate, RatedFinding][] = [];
    for (const { finding, source } of added) {
      const state = after.state(source);
      const names = state.namesLeadingTo(finding.packageName ?? '', finding.version);
      const near = candidates.filter(({ moves }) => moves.some(({ name }) => names.has(state.nameKey(name))));
      const suspects = near.length > 0 ? near : candidates;
      const [outweighed] = suspects.filter((each) =>
        this.listCleared(each, after).every(({ assessment }) =>
          isAtLeast(finding.assessment.verdict, assessment.verdict),
        ),
      );
      if (outweighed && suspects.length > 1) {
        return undefined;
      }
      if (outweighed) {
        blamed.push([outweighed, finding]);
      }
    }
    for (const [candidate, pairs] of indexBy(blamed, ([each]) => [each])) {
      const ids = toPlanned(pairs.map(([, finding]) => finding)).map(({ id }) => id);
      rejections.set(candidate, { code: 'adds-findings', ids: [...new Set(ids)] });
    }
    return rejections;
  }

  /** Of the versions that a candidate chose: the pre-releases, and those that are deprecated or yanked. */
  private async findBadVersions(
    candidates: readonly Candidate[],
    after: Outcome,
  ): Promise<Map<Candidate, Obstacle>> {
    const chosen = candidates.flatMap((candidate) =>
      candidate.moves.flatMap((move) =>
        findMoved(this.baseline, after, move).map(({ ecosystem, name, version, isDeprecated }) => {
          return { candidate, move, ecosystem, name, version: version ?? '', isDeprecated };
        }),
      ),
    );
    const [bad, rest] = partition(
      chosen,
      ({ ecosystem, move, version, isDeprecated }) =>
        isDeprecated === true || isUnwantedPrerelease(ecosystem, move.from, version),
    );
    for (const [file, source] of this.trials.sources) {
      const own = rest.filter(({ move }) => move.source === file);
      const asked = uniqBy(own, ({ name, version }) => `${name} ${version}`).map(({ name, version }) => ({
        name,
        version,
      }));
      const found =
        asked.length > 0 ? await source.tool.findDeprecated?.(this.trials.context(source), asked) : [];
      bad.push(
        ...own.filter((each) =>
          found?.some(({ name, version }) => name === each.name && version === each.version),
        ),
      );
    }
    return new Map(
      bad.map(({ candidate, name, version }) => [
        candidate,
        { code: 'deprecated', fix: `${name} ${version}` },
      ]),
    );
  }
}
