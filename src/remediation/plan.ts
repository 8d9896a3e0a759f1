import { partition } from 'es-toolkit';
import { isCounted, type RatedFinding } from '../model/findings';
import { stepFindings, type FixPlan, type FixStep } from '../model/fixPlan';
import { isAtLeast, type Verdict, VERDICTS } from '../model/verdict';
import { diskWithin } from '../inventory/disk';
import type { Snapshot } from '../scan/snapshot';
import type { Changes } from './groupRemedy';
import { byPackage, groupByDeclaration } from './groups';
import { Installations } from './installation';
import { PlanFiles } from './planFiles';
import { isMajorChange, plannedParentVersion, stepsOfGroup, stepsOfSystemPackage, stepTarget } from './steps';
import { loadVulnerabilities } from './vulnerabilities';
import { loadReaders } from '../ecosystems/readers';

export interface PlanOptions {
  /** The plan is for the findings at this verdict or above. */
  readonly level: Verdict;
  /** Also plans for the packages whose findings are all below the level. */
  readonly includesLower?: boolean;
  /** A part of the scan's findings, such as a query's matches. All by default. */
  readonly findings?: readonly RatedFinding[];
  /** Unsaved documents, which are read in place of their files. */
  readonly texts?: ReadonlyMap<string, string>;
}

/** The fewest changes that clear a scan's findings. It changes no file. */
export async function planFixes(snapshot: Snapshot, planOptions: PlanOptions): Promise<FixPlan> {
  const { level, includesLower = false, findings = snapshot.findings, texts } = planOptions;
  const isWanted = (verdict: Verdict): boolean => includesLower || isAtLeast(verdict, level);
  const hasWanted = (some: readonly RatedFinding[]): boolean =>
    some.some(({ assessment }) => isWanted(assessment.verdict));
  const [named, unnamed] = partition(findings.filter(isCounted), namesPackageFix);
  const [known, system] = partition(byPackage(named), ([first]) => Boolean(first?.ecosystem));

  const { roots, locations, within } = snapshot.options;
  const files = snapshot.files.dependencyFiles.map(({ file }) => file);
  await loadReaders([...files, ...(texts?.keys() ?? []), ...named.flatMap(({ file }) => file ?? [])]);
  const project = PlanFiles.open([...roots, ...locations.map(({ path }) => path)], {
    texts,
    disk: diskWithin(within),
  });
  const groups = groupByDeclaration(known, new Installations(project, files)).filter(({ packages }) =>
    packages.some((each) => hasWanted(each.findings)),
  );
  const affected = groups.flatMap(({ packages, otherPackages }) => [...packages, ...otherPackages]);
  const vulnerabilities = await loadVulnerabilities(snapshot, affected);
  const targets = groups.map((group) => ({ group, ...stepTarget(group, level, vulnerabilities.of) }));

  const upgraded = targets.filter(({ cleared }) =>
    cleared.some(({ assessment }) => isAtLeast(assessment.verdict, level)),
  );
  const changes: Changes = new Map(
    upgraded.flatMap(({ group, to = '' }) =>
      group.packages
        .flatMap(({ installation }) => installation?.declarations ?? [])
        .map(
          ({ dependency }) =>
            [dependency, { to, size: isMajorChange(group, to) ? 'major' : 'minor' }] as const,
        ),
    ),
  );
  const steps = [
    ...targets.flatMap(({ group, ...target }) => {
      const minimum = plannedParentVersion(group, changes);
      const final = minimum ? stepTarget(group, level, vulnerabilities.of, minimum) : target;
      return stepsOfGroup(group, final, project, changes);
    }),
    ...system.flatMap(stepsOfSystemPackage),
  ]
    .filter(({ verdict }) => isWanted(verdict))
    .sort(inPlanOrder);
  const edited = steps.flatMap(({ edits }) => edits.map(({ file }) => file));
  return {
    level,
    steps,
    withoutPackage: unnamed.filter(({ assessment }) => isAtLeast(assessment.verdict, level)).length,
    texts: new Map(edited.map((file) => [file, project.textOf(file) ?? null])),
    problems: vulnerabilities.problems,
  };
}

/** A service may say that a fix exists without naming its version. That is no step, and not "no fix" either. */
function namesPackageFix({ hasFix, packageName, origin, fixedVersions }: RatedFinding): boolean {
  const hasUnnamedFix = origin === 'service' && hasFix === true && fixedVersions.length === 0;
  return Boolean(packageName) && !hasUnnamedFix;
}

function inPlanOrder(a: FixStep, b: FixStep): number {
  return (
    Number(a.action === 'none') - Number(b.action === 'none') ||
    VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) ||
    stepFindings(b).length - stepFindings(a).length
  );
}
