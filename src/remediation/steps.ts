import { partition } from 'es-toolkit';
import { isSuppressible, type RatedFinding } from '../model/findings';
import type { FixStep, PlannedFinding } from '../model/fixPlan';
import { isAtLeast, type Verdict, worstFirst } from '../model/verdict';
import { lowestAllowedVersion, upgradeRequirement } from '../ecosystems/requirements';
import { compareVersions, isComparable, isMajorUpgrade } from '../ecosystems/versions';
import { chooseTarget, isSingleArtifactPatch } from './edits/target';
import { commonFix } from './commonFix';
import { type Changes, remedyOfGroup } from './groupRemedy';
import type { PackageGroup, Installed } from './groups';
import { findRoots } from './installation';
import type { PlanFiles } from './planFiles';
import type { VulnerablePackage, Vulnerabilities } from './vulnerabilities';

/** The version for a group, and what becomes of its findings. */
export interface StepTarget {
  readonly to: string | undefined;
  /** A lower version that clears as much, but has another vulnerability. */
  readonly skipped?: string;
  readonly cleared: readonly RatedFinding[];
  /** They have a fix, but not in this version. */
  readonly left: readonly RatedFinding[];
  readonly unfixed: readonly RatedFinding[];
}

/**
 * Aims at the findings at the level. If none of those has a fix, it aims at the others.
 * @param minimum The lowest version that may be chosen.
 */
export function stepTarget(
  group: PackageGroup,
  level: Verdict,
  load: (affected: VulnerablePackage) => Vulnerabilities,
  minimum?: string,
): StepTarget {
  const { packages, otherPackages } = group;
  const [{ ecosystem }] = packages;
  const known = [...packages, ...otherPackages].map(load);
  const found = known.flatMap(({ ofFindings }) => [...ofFindings]);
  const fixable = found.filter(([, { fixes }]) => fixes.length > 0);
  const urgent = fixable.filter(([{ assessment }]) => isAtLeast(assessment.verdict, level));
  const wanted = new Set((urgent.length > 0 ? urgent : fixable).map(([, vulnerability]) => vulnerability));
  const installed =
    highest(
      group,
      packages.map(({ version }) => version),
    ) ?? null;
  const chosen = chooseTarget({
    ecosystem,
    installed,
    floor: highest(group, [floorAbove(group, installed), minimum]),
    wanted: [...wanted],
    others: known
      .flatMap(({ ofFindings, others }) => [...ofFindings.values(), ...others])
      .filter((each) => !wanted.has(each)),
    isShared: new Set([...packages, ...otherPackages].map(({ name }) => name)).size > 1,
  });
  const [cleared, rest] = partition(found, ([, each]) => chosen !== undefined && !each.affects(chosen));
  const [left, unfixed] = partition(rest, ([, { fixes }]) => fixes.length > 0);
  const findingsIn = (pairs: typeof found): RatedFinding[] => pairs.map(([finding]) => finding);
  const to = chosen && ecosystem === 'Go' ? goVersion(packages[0], chosen) : chosen;
  const nearest = commonFix(findingsIn(cleared));
  const isSkipped =
    chosen &&
    nearest &&
    compareVersions(ecosystem, nearest, chosen) < 0 &&
    known.some(({ others }) => others.some((each) => each.affects(nearest) && !each.affects(chosen)));
  const skipped = isSkipped ? nearest : undefined;
  return { to, skipped, cleared: findingsIn(cleared), left: findingsIn(left), unfixed: findingsIn(unfixed) };
}

/** Advisories and scanners may leave out the `v` and the suffix that Go's commands need. A toolchain has neither. */
function goVersion({ name, version, installation }: Installed, chosen: string): string | undefined {
  const written = installation?.entries[0]?.version ?? version ?? '';
  return upgradeRequirement('Go', name === 'stdlib' ? '' : `v${written}`, chosen);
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

/**
 * The new version of a Maven parent that is released together with this transitive artifact, as
 * `spring-webmvc` is with `spring-beans`. An override below it would break the upgraded parent.
 */
export function plannedParentVersion(
  { packages: [own] }: PackageGroup,
  changes: Changes,
): string | undefined {
  const groupId = (name: string): string | undefined => name.split(':')[0];
  const roots = own.ecosystem === 'Maven' && own.installation ? findRoots(own.installation) : [];
  return roots
    .filter(
      ({ dependency: { name, version } }) => version === own.version && groupId(name) === groupId(own.name),
    )
    .map(({ dependency }) => changes.get(dependency)?.to)
    .find((version) => version !== undefined && !isSingleArtifactPatch(version));
}

export function isMajorChange({ packages }: PackageGroup, to: string): boolean {
  return packages.some(
    ({ ecosystem, version }) => version !== null && isMajorUpgrade(ecosystem, version, to),
  );
}

export function stepsOfGroup(
  group: PackageGroup,
  target: StepTarget,
  project: PlanFiles,
  changes: Changes,
): FixStep[] {
  const { packages, otherPackages } = group;
  const { to } = target;
  const unfixed = new Set(target.unfixed);
  const withoutFix = packages.flatMap(({ name, findings }) =>
    noFixStep(
      name,
      findings.filter((each) => unfixed.has(each)),
    ),
  );
  if (to === undefined) {
    return withoutFix;
  }
  const [{ name }] = packages;
  const others = [...packages, ...otherPackages].map((each) => each.name).filter((other) => other !== name);
  const details = {
    ...remedyOfGroup(group, to, project, changes),
    isMajor: isMajorChange(group, to),
    sharedWith: [...new Set(others)],
  };
  return [
    ...stepFor(name, packages[0].findings, target).map((step) => ({ ...step, ...details })),
    ...withoutFix,
  ];
}

/** For a package whose versions have no known order, such as one of an image's operating system. */
export function stepsOfSystemPackage(findings: readonly RatedFinding[]): FixStep[] {
  const name = findings[0]?.packageName ?? '';
  const [fixable, unfixed] = partition(findings, ({ fixedVersion }) => fixedVersion !== null);
  const latest = fixable
    .flatMap(({ fixedVersion }) => fixedVersion ?? [])
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
  const to = commonFix(fixable) ?? latest;
  return [
    ...stepFor(name, findings, { to, cleared: fixable, left: [], unfixed: [] }),
    ...noFixStep(name, unfixed),
  ];
}

/** A step that the user takes manually, until a remedy says more. Empty if there is no finding to list it for. */
function stepFor(
  name: string,
  own: readonly RatedFinding[],
  { to, skipped, cleared, left, unfixed }: StepTarget,
): FixStep[] {
  const [clears, remaining] = [planned(cleared), planned(to ? left : unfixed)];
  const [first] = own;
  const [worst] = to ? clears : remaining;
  if (!first || !worst) {
    return [];
  }
  const { ecosystem, version: from, file, line, usage } = first;
  const place = [first.assetName, file ?? first.displayPath];
  return [
    {
      key: [to ? 'fix' : 'none', ...place, name, from].join('\n'),
      action: to ? 'upgrade' : 'none',
      ecosystem,
      name,
      from,
      to: to ?? null,
      skipped: skipped ?? null,
      isMajor: false,
      file,
      line,
      edits: [],
      command: null,
      moreCommands: [],
      clears,
      remaining,
      verdict: worst.verdict,
      path: usage.path,
      pinnedBy: [],
      sharedWith: [],
      notes: to ? ['not-editable'] : [],
    },
  ];
}

function noFixStep(name: string, unfixed: readonly RatedFinding[]): FixStep[] {
  return stepFor(name, unfixed, { to: undefined, cleared: [], left: [], unfixed });
}

function planned(findings: readonly RatedFinding[]): PlannedFinding[] {
  return findings
    .toSorted((a, b) => worstFirst(a.assessment, b.assessment))
    .map((rated) => {
      const { aliases, assessment } = rated;
      return {
        findingId: rated.id,
        id: rated.advisoryId ?? rated.cveIds[0] ?? rated.id,
        aliases,
        title: rated.title,
        verdict: assessment.verdict,
        isSuppressible: isSuppressible(rated),
      };
    });
}
