import { displayId } from '../../model/findings';
import { sortBy, withTimeout } from 'es-toolkit';
import * as vscode from 'vscode';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { indexBy } from '../../base/lists';
import { canTake, stepFindings, type FixPlan, type FixStep } from '../../model/fixPlan';
import { describeStep, markVerified } from '../../model/fixWording';
import { VERDICTS } from '../../model/verdict';
import { joinParts, verdictLine } from '../../model/wording';
import { execute } from '../commands';
import type { LazyFixes } from '../fixes';
import { verdictGlyph } from '../verdictIcons';
import type { RatedMark } from './groups';
import type { MarkStore } from './store';
import { markSummary, openFindings, markSubject } from './wording';

const MAX_STEPS = 10;
const PLAN_TIMEOUT_MS = 1000;

/** Names a mark in a link or a lens. */
interface MarkTarget {
  readonly file: string;
  readonly name: string;
  readonly line: number;
}

declare module '../commands' {
  interface Commands {
    'cveLens.showDependency': [target: MarkTarget];
    'cveLens.raiseDependency': [target: MarkTarget];
  }
}

export function toMarkTarget(file: string, { name, place }: RatedMark): MarkTarget {
  return { file, name, line: place.line };
}

/** The nearest of that name, as lines may have moved since the link was drawn. */
function markAt(store: MarkStore, { file, name, line }: MarkTarget): RatedMark {
  const distance = ({ place }: RatedMark): number => Math.abs(place.line - line);
  const [mark] = store
    .of(file)
    .filter((each) => each.name === name)
    .sort((a, b) => distance(a) - distance(b));
  if (!mark) {
    throw new LensError('not-found', `${name} has no findings in this file any more.`);
  }
  return mark;
}

/** Opens the dependency's finding, or lets the user pick one of several. */
export async function showDependency(store: MarkStore, fixes: LazyFixes, target: MarkTarget): Promise<void> {
  const mark = markAt(store, target);
  const items = mark.findings.map((marked) => ({
    label: `${verdictGlyph(marked.assessment.verdict)} ${plainLabel(displayId(marked))}`,
    description: plainLabel(joinParts(marked.suppressed && 'Suppressed', verdictLine(marked.assessment))),
    detail: plainLabel(joinParts(marked.path.join(' → '), marked.title)),
    run: () => execute('cveLens.showFinding', marked.id),
  }));
  const step = await firstStep(fixes, mark);
  const fix = step && {
    label: `$(arrow-up) ${plainLabel(markVerified(describeStep(step), step))}`,
    run: () => execute('cveLens.takeFixStep', step.key),
  };
  const title = plainLabel(joinParts(markSubject(mark), markSummary(mark)));
  // The fix comes last, so that an accidental Enter edits nothing.
  const choices = [...items, ...(fix ? [fix] : [])];
  const picked =
    choices.length === 1
      ? choices[0]
      : await vscode.window.showQuickPick(choices, { title, matchOnDescription: true, matchOnDetail: true });
  await picked?.run();
}

/** The steps of the plan for a mark, by the worst of its findings that each is for. */
export function stepsForMark(plan: FixPlan, mark: RatedMark): FixStep[] {
  const byFinding = indexBy(plan.steps, (step) => stepFindings(step).map(({ findingId }) => findingId));
  // Of findings with the same verdict, the dependency's own come before those of what it brings in.
  const ranked = sortBy(mark.findings, [
    ({ assessment }) => VERDICTS.indexOf(assessment.verdict),
    ({ isOwn }) => Number(!isOwn),
  ]);
  return [...new Set(ranked.flatMap(({ id }) => byFinding.get(id) ?? []))].slice(0, MAX_STEPS);
}

/** The first step for a mark that changes something. Undefined if the plan is slow: it must not block the editor. */
export async function firstStep(fixes: LazyFixes, mark: RatedMark): Promise<FixStep | undefined> {
  if (openFindings(mark).length === 0) {
    return undefined;
  }
  const { plans } = await fixes.load();
  const plan = await withTimeout(() => plans.current(), PLAN_TIMEOUT_MS).catch(() => undefined);
  return plan && stepsForMark(plan, mark).find(canTake);
}

export async function upgradeDependency(
  store: MarkStore,
  fixes: LazyFixes,
  target: MarkTarget,
): Promise<void> {
  const [step] = stepsForMark(await (await fixes.load()).plans.current(), markAt(store, target));
  await execute('cveLens.takeFixStep', step?.key ?? '');
}
