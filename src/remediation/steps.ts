import { omit, partition } from 'es-toolkit';
import { indexBy } from '../base/lists';
import { findEcosystem } from '../ecosystems';
import { lowestAllowedVersion } from '../ecosystems/requirements';
import { targetVersion } from '../ecosystems/targetVersion';
import { compareVersions, isComparable, isMajorUpgrade } from '../ecosystems/versions';
import { isSuppressible, type RatedFinding } from '../model/findings';
import type { FixStep, Obstacle, PlannedFinding } from '../model/fixPlan';
import { isAtLeast, type Verdict, worstFirst } from '../model/verdict';
import { commonFix } from './commonFix';
import { type Changes, remedyOfGroup } from './groupRemedy';
import { isShared, type PackageGroup } from './groups';
import { type VulnerabilityFinder, whyUnfixed } from './vulnerabilities';

/** The version for a group, and what becomes of its findings. */
export interface StepTarget {
  readonly to: string | undefined;
  /** The lowest version that clears as much, if that is another one. */
  readonly fixedIn?: string;
  /** That one has a vulnerability that `to` has not. */
  readonly skipsVulnerable?: boolean;
  readonly cleared: readonly RatedFinding[];
  /** They have a fix, but not in this version. */
  readonly left: readonly RatedFinding[];
  readonly unfixed: ReadonlyMap<RatedFinding, Obstacle>;
}

/** Aims at the findings at the level. If none of those has a fix, it aims at the others. */
export function stepTarget(group: PackageGroup, level: Verdict, find: VulnerabilityFinder): StepTarget {
  const { packages, otherPackages } = group;
  const [{ ecosystem, name, version, installation }] = packages;
  const known = [...packages, ...otherPackages].map(find);
  const found = known.flatMap(({ ofFindings }) => [...ofFindings]);
  const fixable = found.filter(([, { fixes }]) => fixes.length > 0);
  const urgent = fixable.filter(([{ assessment }]) => isAtLeast(assessment.verdict, level));
  const wanted = new Set((urgent.length > 0 ? urgent : fixable).map(([, vulnerability]) => vulnerability));
  const installed =
    highest(
      group,
      packages.map((each) => each.version),
    ) ?? null;
  const chosen = targetVersion({
    ecosystem,
    installed,
    floor: floorAbove(group, installed),
    wanted: [...wanted],
    others: known
      .flatMap(({ ofFindings, others }) => [...ofFindings.values(), ...others])
      .filter((each) => !wanted.has(each)),
    isShared: isShared(group),
  });
  const [cleared, rest] = partition(found, ([, each]) => chosen !== undefined && !each.affects(chosen));
  const [left, unfixed] = partition(rest, ([, { fixes }]) => fixes.length > 0);
  const findingsIn = (pairs: typeof found): RatedFinding[] => pairs.map(([finding]) => finding);
  const written = installation?.entries[0]?.version ?? version ?? '';
  const spell = (fix: string): string =>
    findEcosystem(ecosystem)?.versions.spellFix?.(name, written, fix) ?? fix;
  const nearest = commonFix(findingsIn(cleared));
  const isHigher = chosen && nearest && compareVersions(ecosystem, nearest, chosen) < 0;
  return {
    to: chosen && spell(chosen),
    ...(isHigher && {
      fixedIn: spell(nearest),
      skipsVulnerable: known.some(({ others }) =>
        others.some((each) => each.affects(nearest) && !each.affects(chosen)),
      ),
    }),
    cleared: findingsIn(cleared),
    left: findingsIn(left),
    unfixed: new Map(unfixed.map(([finding, { obstacle }]) => [finding, whyUnfixed(finding, obstacle)])),
  };
}

function highest(
  { packages: [{ ecosystem }] }: PackageGroup,
  versions: readonly (string | null | undefined)[],
): string | undefined {
  return versions
    .flatMap((version) => (version && isComparable(ecosystem, version) ? version : []))
    .sort((a, b) => compareVersions(ecosystem, a, b))
    .at(-1);
}

/** What a manifest asks for, if it was edited and the new version is not installed yet. */
function floorAbove(group: PackageGroup, installed: string | null): string | undefined {
  const floors = group.packages
    .flatMap(({ installation }) => installation?.declarations ?? [])
    .map(
      ({ dependency: { ecosystem, requirement } }) =>
        requirement && lowestAllowedVersion(ecosystem, requirement.value),
    );
  const floor = highest(group, [...floors, installed]);
  return floor === installed ? undefined : floor;
}

export function isMajorChange({ packages }: PackageGroup, to: string): boolean {
  return packages.some(
    ({ ecosystem, version }) => version !== null && isMajorUpgrade(ecosystem, version, to),
  );
}

/** @param obstacle Why the group can't get to its target. */
export function stepsOfGroup(
  group: PackageGroup,
  target: StepTarget,
  changes: Changes,
  obstacle?: Obstacle,
): FixStep[] {
  const { packages, otherPackages } = group;
  const { to, cleared, left, unfixed } = target;
  const planned = obstacle ?? (to === undefined ? undefined : remedyOfGroup(group, to, changes));
  const blocked =
    planned && 'code' in planned ? [...cleared, ...left].map((each) => [each, planned] as const) : [];
  const obstacles = new Map([...unfixed, ...blocked]);
  const withoutFix = packages.flatMap(({ name, findings }) => stepsWithoutFix(name, findings, obstacles));
  const [first] = packages.flatMap(({ findings }) => findings);
  if (to === undefined || !first || (planned && 'code' in planned)) {
    return withoutFix;
  }
  const { name, version } = planned?.main ?? packages[0];
  const step = upgradeStep(name, first, { ...target, to });
  const notes = planned?.remedy.notes ?? step.notes;
  const isCleared = new Set(cleared);
  const others = [...packages, ...otherPackages].map((each) => each.name).filter((other) => other !== name);
  const targets = packages.filter(({ findings }) => findings.some((each) => isCleared.has(each)));
  return [
    {
      ...step,
      ...(planned && omit(planned.remedy, ['overridden'])),
      from: name === packages[0].name ? step.from : version,
      isMajor: isMajorChange(group, to),
      targets: [...new Set(targets.map((each) => each.name))],
      sharedWith: [...new Set(others)],
      notes: target.skipsVulnerable ? ['skips-vulnerable', ...notes] : notes,
    },
    ...withoutFix,
  ];
}

/** For a package whose versions have no known order, such as one of an image's operating system. */
export function stepsOfSystemPackage(findings: readonly RatedFinding[]): FixStep[] {
  const name = findings[0]?.packageName ?? '';
  const [cleared, unfixed] = partition(findings, ({ fixedVersion }) => fixedVersion !== null);
  const [to, first] = [commonFix(cleared), findings[0]];
  return [
    ...(to && first ? [upgradeStep(name, first, { to, cleared, left: [] })] : []),
    ...stepsWithoutFix(name, unfixed, new Map(unfixed.map((each) => [each, whyUnfixed(each)]))),
  ];
}

/** A step that the user takes manually, until a remedy says more. */
function upgradeStep(
  name: string,
  first: RatedFinding,
  { to, fixedIn, cleared, left }: Omit<StepTarget, 'unfixed'> & { to: string },
): FixStep {
  const clears = toPlanned(cleared);
  return {
    ...emptyStep('fix', name, first),
    action: 'upgrade',
    to,
    fixedIn: fixedIn ?? null,
    clears,
    remaining: toPlanned(left),
    verdict: clears[0]?.verdict ?? first.assessment.verdict,
    notes: ['not-editable'],
  };
}

/** One step for each kind of obstacle that one package's findings have. */
export function stepsWithoutFix(
  name: string,
  findings: readonly RatedFinding[],
  obstacles: ReadonlyMap<RatedFinding, Obstacle>,
): FixStep[] {
  const byCode = indexBy(findings, (each) => [obstacles.get(each)?.code ?? []].flat());
  return [...byCode].flatMap(([code, some]) => {
    const [worst] = some.toSorted((a, b) => worstFirst(a.assessment, b.assessment));
    const lastAffected = (finding: RatedFinding): string => {
      const obstacle = obstacles.get(finding);
      return obstacle?.code === 'fixed-after' ? obstacle.version : '';
    };
    // The step's one sentence must hold for all of its findings.
    const [latest] = some.toSorted((a, b) => compareVersions(a.ecosystem, lastAffected(b), lastAffected(a)));
    return worst && latest
      ? [
          {
            ...emptyStep(code, name, worst),
            obstacle: obstacles.get(latest) ?? null,
            remaining: toPlanned(some),
          },
        ]
      : [];
  });
}

/** A step that does nothing, in the place of this finding. */
export function emptyStep(kind: string, name: string, finding: RatedFinding): FixStep {
  const { ecosystem, version: from, file, line, usage, assetName, displayPath, assessment } = finding;
  return {
    ...NO_CHANGE,
    key: [kind, assetName, file ?? displayPath, name, from].join('\n'),
    ecosystem,
    name,
    targets: [name],
    from,
    file,
    line,
    verdict: assessment.verdict,
    path: usage.path,
  };
}

export const NO_CHANGE = {
  action: 'none',
  to: null,
  fixedIn: null,
  isMajor: false,
  edits: [],
  command: null,
  moreCommands: [],
  clears: [],
  remaining: [],
  pinnedBy: [],
  sharedWith: [],
  notes: [],
  obstacle: null,
  verified: null,
  whyNotTried: null,
  introduces: [],
  changed: null,
} as const satisfies Partial<FixStep>;

/** Worst first. */
export function toPlanned(findings: readonly RatedFinding[]): PlannedFinding[] {
  return findings
    .toSorted((a, b) => worstFirst(a.assessment, b.assessment))
    .map((rated) => ({
      findingId: rated.id,
      id: rated.advisoryId ?? rated.cveIds[0] ?? rated.id,
      aliases: rated.aliases,
      title: rated.title,
      verdict: rated.assessment.verdict,
      assessment: rated.assessment,
      isSuppressible: isSuppressible(rated),
    }));
}
