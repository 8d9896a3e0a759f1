import { partition } from 'es-toolkit';
import { indexBy } from '../base/lists';
import { loadManagers } from '../ecosystems/managers';
import { packageNameKey } from '../ecosystems/names';
import type { ProjectFiles } from '../ecosystems/projectFiles';
import { compareVersions, isSinglePackagePatch } from '../ecosystems/versions';
import { unlessUnreadable } from '../inventory/planFiles';
import { type EcosystemName, isCounted, type RatedFinding } from '../model/findings';
import { stepFindings, type FixPlan, type FixStep, type Obstacle } from '../model/fixPlan';
import { findFixStatus } from '../model/fixStatus';
import { isAtLeast, type Verdict, VERDICTS } from '../model/verdict';
import type { Snapshot } from '../scan/snapshot';
import { type Changes, toUpgrade } from './groupRemedy';
import {
  byPackage,
  groupByDeclaration,
  type Installed,
  isShared,
  type PackageGroup,
  regroup,
  takeApart,
} from './groups';
import { Installations } from './installation';
import { readProjects } from './projects';
import { findObstacle } from './remedy';
import { isMajorChange, stepsOfGroup, stepsOfSystemPackage, stepTarget, type StepTarget } from './steps';
import { loadVulnerabilities, type VulnerabilityFinder } from './vulnerabilities';

export interface PlanOptions {
  /** The plan is for the findings at this verdict or above. */
  readonly level: Verdict;
  /** Also plans for the packages whose findings are all below the level. */
  readonly includesLower?: boolean;
  /** A part of the scan's findings, such as a query's matches. All by default. */
  readonly findings?: readonly RatedFinding[];
  /** Only the steps that change or fix these packages. All if it is empty. */
  readonly only?: readonly string[];
  /** Unsaved documents, which are read in place of their files. */
  readonly texts?: ReadonlyMap<string, string>;
}

/** The fewest changes that clear a scan's findings. It changes no file. */
export async function planFixes(snapshot: Snapshot, planOptions: PlanOptions): Promise<FixPlan> {
  return (await draftPlan(snapshot, planOptions)).plan;
}

/** The plan without a tool, with what it was made from. */
export interface Draft {
  readonly plan: FixPlan;
  /** Of all counted findings. */
  readonly groups: readonly PackageGroup[];
  /** Of the groups that the plan is for. */
  readonly aims: readonly Aim[];
  readonly installations: Installations;
  readonly files: ProjectFiles;
  readonly find: VulnerabilityFinder;
  readonly isWanted: (verdict: Verdict) => boolean;
}

/** @param ecosystems Those whose managers are needed even if they have no findings. */
export async function draftPlan(
  snapshot: Snapshot,
  planOptions: PlanOptions,
  ecosystems: readonly (string | null)[] = [],
): Promise<Draft> {
  const { level, includesLower = false, findings = snapshot.findings, texts, only = [] } = planOptions;
  const isWanted = (verdict: Verdict): boolean => includesLower || isAtLeast(verdict, level);
  const hasWanted = (some: readonly RatedFinding[]): boolean =>
    some.some(({ assessment }) => isWanted(assessment.verdict));
  const [named, unnamed] = partition(findings.filter(isCounted), namesPackageFix);
  const [known, system] = partition(byPackage(named), ([first]) => Boolean(first?.ecosystem));

  const { projects, files } = await readProjects(
    snapshot,
    new Set(named.flatMap(({ file }) => file ?? [])),
    texts,
  );
  const findManager = await loadManagers([
    ...ecosystems,
    ...known.map(([first]) => first?.ecosystem ?? null),
  ]);
  const installations = new Installations(projects, files, findManager);
  const all = groupByDeclaration(known, installations);
  const groups = all.filter(({ packages }) => packages.some((each) => hasWanted(each.findings)));
  const affected = groups.flatMap(({ packages, otherPackages }) => [...packages, ...otherPackages]);
  const vulnerabilities = await loadVulnerabilities(snapshot, affected);
  const aims = groups.flatMap((group) => aimGroup(group, level, vulnerabilities.find));

  const changes: Changes = new Map(
    aims
      .filter(
        ({ target, obstacle }) =>
          !obstacle && target.cleared.some(({ assessment }) => isAtLeast(assessment.verdict, level)),
      )
      .filter(({ group }) =>
        isSelected(
          group.packages.map(({ name }) => name),
          group.packages[0].ecosystem,
          only,
        ),
      )
      .flatMap(({ group, target: { to = '' } }) =>
        group.packages
          .flatMap(({ installation }) => installation ?? [])
          .flatMap(({ declarations, entries }) => [
            ...entries,
            ...declarations.map(({ dependency }) => dependency),
          ])
          .map((dependency) => [dependency, isMajorChange(group, to) ? 'major' : 'minor'] as const),
      ),
  );
  const steps = [
    ...aims.flatMap(({ group, target, obstacle }) => stepsOfGroup(group, target, changes, obstacle)),
    ...system.flatMap(stepsOfSystemPackage),
  ]
    .filter((step) => isWanted(step.verdict) && isStepSelected(step, only))
    .sort(inPlanOrder);
  const edited = steps.flatMap(({ edits }) => edits.map(({ file }) => file));
  const plan = {
    level,
    steps,
    withoutPackage: unnamed.filter(({ assessment }) => isAtLeast(assessment.verdict, level)).length,
    texts: new Map(edited.map((file) => [file, files.readText(file) ?? null])),
    problems: vulnerabilities.problems,
  };
  return { plan, groups: all, aims, installations, files, find: vulnerabilities.find, isWanted };
}

interface Aim {
  readonly group: PackageGroup;
  readonly target: StepTarget;
  readonly obstacle?: Obstacle;
}

/** Chooses the group's version. A package that can't share it with the others is taken out of the group. */
function aimGroup(group: PackageGroup, level: Verdict, find: VulnerabilityFinder): Aim[] {
  const { packages, otherPackages } = group;
  const target = stepTarget(group, level, find);
  const { to } = target;
  if (to === undefined) {
    return [{ group, target }];
  }
  const alone = (each: Installed): PackageGroup => ({ packages: [each], otherPackages: [] });
  const aimRest = (apart: readonly Installed[]): Aim[] => {
    const rest = regroup(
      packages.filter((each) => !apart.includes(each)),
      otherPackages,
    );
    return rest ? aimGroup(rest, level, find) : [];
  };
  const isPatch = ({ ecosystem, version }: Installed, fix = ''): boolean =>
    isSinglePackagePatch(ecosystem, version, fix);
  if (isShared(group) && (isPatch(packages[0], to) || isMissingFromSome(group, to))) {
    const patched = packages.filter((each) => isPatch(each, stepTarget(alone(each), level, find).to));
    const apart = patched.length > 0 ? patched : packages.filter(({ findings }) => findings.length > 0);
    const byName = indexBy(apart, ({ name }) => [name]);
    const own = [...byName.values()].flatMap((some) => takeApart(some) ?? []);
    return [...own.flatMap((each) => aimGroup(each, level, find)), ...aimRest(apart)];
  }
  const blocked = packages.flatMap((each) => {
    const upgrade = each.findings.length > 0 ? toUpgrade(each, to) : undefined;
    const obstacle = upgrade && findObstacle(upgrade);
    return obstacle ? [{ group: alone(each), target: stepTarget(alone(each), level, find), obstacle }] : [];
  });
  return blocked.length > 0
    ? [...blocked, ...aimRest(blocked.map((each) => each.group.packages[0]))]
    : [{ group, target }];
}

/** Whether the lists that the tool has cached show that one of the group's packages does not have this version. */
function isMissingFromSome({ packages, otherPackages }: PackageGroup, version: string): boolean {
  const [{ ecosystem, installation }] = packages;
  const names = new Set([...packages, ...otherPackages].map(({ name }) => name));
  const [having, lacking] = partition(
    [...names].map((name) => unlessUnreadable(() => installation?.manager.listCachedVersions?.(name)) ?? []),
    (listed) => listed.includes(version),
  );
  // A list that ends before the version may only be old, unless another one has it.
  return lacking.flat().some((each) => having.length > 0 || compareVersions(ecosystem, each, version) > 0);
}

/** Whether `--only` names one of these packages, or none at all. */
export function isSelected(
  names: readonly string[],
  ecosystem: EcosystemName | null,
  only: readonly string[],
): boolean {
  const keys = new Set(names.map((name) => packageNameKey(ecosystem, name)));
  return only.length === 0 || only.some((name) => keys.has(packageNameKey(ecosystem, name)));
}

export function isStepSelected(
  { name, targets, sharedWith, ecosystem }: FixStep,
  only: readonly string[],
): boolean {
  return isSelected([name, ...targets, ...sharedWith], ecosystem, only);
}

/** A service may say that a fix exists without naming its version. That is no step, and not "no fix" either. */
function namesPackageFix(finding: RatedFinding): boolean {
  return (
    Boolean(finding.packageName) && (finding.fixedVersions.length > 0 || findFixStatus([finding]) === 'none')
  );
}

export function inPlanOrder(a: FixStep, b: FixStep): number {
  return (
    Number(a.action === 'none') - Number(b.action === 'none') ||
    VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
    stepFindings(b).length - stepFindings(a).length
  );
}
