import { describeCoverage, hasCheckedAnything } from '../../model/coverage';
import { countBelowLevel, type FixPlan } from '../../model/fixPlan';
import { describePlan } from '../../model/fixWording';
import type { Verdict } from '../../model/verdict';
import { count } from '../../model/wording';
import { plannedChanges } from '../../remediation/changes';
import { planFixes } from '../../remediation/plan';
import { lacksGraph } from '../../remediation/projects';
import type { VerifiedPlan } from '../../remediation/verify';
import { applyGate } from '../../scan/gate';
import type { Snapshot } from '../../scan/snapshot';
import { writeChanges } from '../../workspace/writeFiles';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { scanProject } from '../findings/project';
import type { SharedOptions } from '../options';
import { displayPath, warn, warnOfProblem } from '../output';
import { withProgress } from '../progressBar';
import { printCommands, printPlanJson, printSteps, printTrialResult } from './print';
import { withPolicies } from '../policy';

export interface FixOptions extends SharedOptions {
  readonly level: Verdict;
  readonly only?: readonly string[];
  readonly write?: boolean;
  readonly verify?: boolean;
  readonly apply?: boolean;
  readonly major?: boolean;
}

export async function fix(paths: readonly string[], options: FixOptions): Promise<void> {
  const { level, only = [], verify = false, apply = false } = options;
  const isTrial = verify || apply;
  const { snapshot, plan } = await withEngine(await withPolicies(options, paths), async (engine) => {
    const scanned = await scanProject(engine, paths, {
      ...options,
      resolvesAnyway: isTrial ? lacksGraph : undefined,
    });
    const made = isTrial ? await runTrials(scanned, options) : await planFixes(scanned, { level, only });
    return { snapshot: scanned, plan: made };
  });
  if (!plan) {
    return;
  }
  const problems = [...applyGate(snapshot, undefined).problems, ...plan.problems];
  // An empty plan reads as "nothing to do", which must not be based on what was not checked.
  process.exitCode = chooseExitStatus({ problems, isGate: plan.steps.length === 0 });
  for (const problem of problems) {
    warnOfProblem(problem);
    if (problem.code === 'trial-failed') {
      process.stderr.write(problem.lastLines.map((line) => `  ${line}\n`).join(''));
    }
  }
  if (!hasCheckedAnything(snapshot.coverage)) {
    return;
  }
  await (isVerified(plan) ? finishTrial(plan, paths, options) : finishPlan(plan, paths, options));

  warn(describeCoverage(snapshot.coverage));
  warn(
    only.length > 0 && plan.steps.length === 0
      ? `No step at this level changes or fixes ${only.join(' or ')}.`
      : describePlan(plan),
  );
  if (
    !isTrial &&
    plan.steps.some(({ action, obstacle }) => action !== 'none' || obstacle?.code === 'fixed-after')
  ) {
    warn('This plan is not verified. To try it with the package manager in a scratch copy, use --verify.');
  }
  const lower = only.length > 0 ? 0 : countBelowLevel(plan, snapshot.findings);
  if (lower > 0) {
    warn(
      `${count(lower, 'finding is', 'findings are')} below this level. To plan for all, add --level unlikely.`,
    );
  }
}

/** Undefined if the user cancelled. */
async function runTrials(
  snapshot: Snapshot,
  { level, only, major }: FixOptions,
): Promise<VerifiedPlan | undefined> {
  const { verifyFixes } = await import('../../remediation/verify');
  return withProgress('No file was changed.', (call) =>
    verifyFixes(snapshot, { ...call, level, only, includesMajor: major }),
  );
}

function isVerified(plan: FixPlan): plan is VerifiedPlan {
  return 'included' in plan;
}

async function finishPlan(plan: FixPlan, paths: readonly string[], options: FixOptions): Promise<void> {
  const { write = false, json } = options;
  const changes = plannedChanges(plan, plan.steps);
  if (write) {
    await writeChanges(changes, displayPath);
  }
  if (json) {
    return printPlanJson(plan);
  }
  await printSteps(plan, { ...options, paths });
  await printCommands(plan, changes, write);
}

async function finishTrial(plan: VerifiedPlan, paths: readonly string[], options: FixOptions): Promise<void> {
  const { apply = false, json } = options;
  if (apply && plan.changes.length > 0) {
    const { requireUnchanged } = await import('../../remediation/trial/originals');
    await requireUnchanged(plan.originals, displayPath);
    await writeChanges(plan.changes, displayPath);
  }
  await (json
    ? printPlanJson(plan, apply ? plan.included : undefined)
    : printSteps(plan, { ...options, paths }));
  await printTrialResult(plan, apply, json ? warn : undefined);
}
