import { describeCoverage, hasCheckedAnything } from '../../model/coverage';
import { countBelowLevel } from '../../model/fixPlan';
import { describePlan } from '../../model/fixWording';
import type { Verdict } from '../../model/verdict';
import { count } from '../../model/wording';
import { applyGate } from '../../scan/gate';
import { plannedChanges } from '../../remediation/changes';
import { planFixes } from '../../remediation/plan';
import { writeChanges } from '../../workspace/writeFiles';

import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { scanProject } from '../findings/project';
import type { SharedOptions } from '../options';
import { displayPath, warn, warnOfProblem } from '../output';
import { printPlan, printPlanJson } from './print';

export interface FixOptions extends SharedOptions {
  readonly level: Verdict;
  readonly write?: boolean;
  readonly only?: readonly string[];
}

export async function fix(paths: readonly string[], options: FixOptions): Promise<void> {
  const { level, only, write = false, json } = options;
  const { list, plan } = await withEngine(options, async (engine) => {
    const snapshot = await scanProject(engine, paths, options);
    return { list: snapshot, plan: await planFixes(snapshot, { level, only }) };
  });
  const problems = [...applyGate(list, undefined).problems, ...plan.problems];
  // An empty plan reads as "nothing to do", which must not be based on what was not checked.
  process.exitCode = chooseExitStatus({ problems, isGate: plan.steps.length === 0 });
  problems.forEach(warnOfProblem);
  if (!hasCheckedAnything(list.coverage)) {
    return;
  }
  const changes = plannedChanges(plan, plan.steps);
  if (write) {
    await writeChanges(changes, displayPath);
  }
  await (json ? printPlanJson(plan) : printPlan(plan, changes, write, { ...options, paths }));

  const lower = countBelowLevel(plan, list.findings);
  warn(describeCoverage(list.coverage));
  warn(describePlan(plan));
  if (lower > 0) {
    warn(
      `${count(lower, 'finding is', 'findings are')} below this level. To plan for all, add --level unlikely.`,
    );
  }
}
