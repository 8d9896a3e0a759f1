import { LensError } from '../base/errors';
import type { FileChange } from '../base/fileChange';
import { indexBy } from '../base/lists';
import type { ToolRun } from '../ecosystems/resolver';
import { planRun } from '../inventory/resolve/ask';
import { type FixPlan, type FixStep, type Obstacle, stepFindings } from '../model/fixPlan';
import type { Problem } from '../model/problems';
import type { Snapshot } from '../scan/snapshot';
import { withScratchCopy } from '../workspace/runner/scratchCopy';
import { type RunnerOptions, ToolError } from '../workspace/runner/toolRunner';
import { type CopiedFiles, hashToolFiles } from '../workspace/runner/toolFiles';
import { lockfileFolder } from './installation';
import { type Draft, draftPlan, inPlanOrder, isSelected, isStepSelected, type PlanOptions } from './plan';
import { listInputFiles, type Originals, requireUnchanged } from './trial/originals';
import { listInputs, listScopes, type TrialScope } from './trial/scope';
import { Trials } from './trial/trials';
import type { TriedStep } from './trial/triedSteps';
import { listFailed, type PlanRow, searchForSteps, tryChosenSteps } from './trial/verifyScope';

export interface VerifyOptions extends Omit<PlanOptions, 'texts'>, RunnerOptions {
  /** Major upgrades are among the changes. Without it, only those that `only` names are. */
  readonly includesMajor?: boolean;
  /** Tries exactly these steps of an earlier result together, and looks for no others. */
  readonly retry?: { readonly plan: VerifiedPlan; readonly keys: readonly string[] };
}

/** Plain data, so a worker can make it. */
export interface VerifiedPlan extends FixPlan {
  /** The keys of the steps that were tried together. Other verified steps were tried on top of those. */
  readonly included: readonly string[];
  /** The manifests and lockfiles of that trial. Call `requireUnchanged` before writing them. */
  readonly changes: readonly FileChange[];
  readonly originals: Originals;
  readonly tried: readonly TriedStep[];
}

/** One project's tool. Its `commands` resolve the project, and the trials run those and others like them. */
export interface PlannedTrial extends Pick<ToolRun, 'tool' | 'folder' | 'commands'> {
  /** The manifests and lockfiles. */
  readonly files: readonly string[];
}

interface ScopeResult extends Partial<Pick<VerifiedPlan, 'included' | 'changes' | 'problems'>> {
  readonly rows: readonly PlanRow[];
  readonly whyNotTried?: string;
}

/**
 * The smallest changes that clear a scan's findings, as trials with the projects' own package managers show.
 * It runs those in a scratch copy of the saved files, so it needs the user's consent. It changes no file.
 */
export async function verifyFixes(snapshot: Snapshot, given: VerifyOptions): Promise<VerifiedPlan> {
  const { roots, locations } = snapshot.options;
  const options = { ...given, roots: [...roots, ...locations.map(({ path }) => path)] };
  const { only = [], retry } = options;
  if (retry) {
    await requireUnchanged(retry.plan.originals, (file) => file);
  }
  const draft = await draftForTrials(snapshot, options);
  const results: (ScopeResult & TrialScope & Originals)[] = [];
  for (const scope of listScopes(draft, only)) {
    const { folder, inputs } = listInputs(scope);
    const listed = await listInputFiles(inputs);
    const copied = await hashToolFiles({ ...listed, readInPlace: [] });
    const result = await verifyScope(scope, { ...listed, folder }, draft, snapshot, options);
    // On its first run a tool may write its own settings in the home folder.
    const inPlace = await hashToolFiles({ ...(await listInputFiles(inputs)), files: [] });
    results.push({ ...scope, ...result, inputs, hashes: new Map([...inPlace, ...copied]) });
  }
  const rows = results.flatMap((each) => each.rows);
  const others = retry ? retry.plan.steps.filter(({ verified }) => !verified) : listUntried(draft, results);
  const steps = [...rows.map(({ row }) => row), ...others].filter((step) => isStepSelected(step, only));
  const edited = steps.flatMap(({ edits }) => edits.map(({ file }) => file));
  return {
    ...draft.plan,
    steps: steps.sort(inPlanOrder),
    texts: new Map(edited.map((file) => [file, draft.files.readText(file) ?? null])),
    problems: [...draft.plan.problems, ...results.flatMap(({ problems = [] }) => problems)],
    included: results.flatMap(({ included = [] }) => included),
    changes: joinChanges(results.flatMap(({ changes = [] }) => changes)),
    originals: {
      inputs: results.flatMap(({ inputs }) => inputs),
      // Of two hashes of one file, the earlier one shows a change between them.
      hashes: new Map(results.toReversed().flatMap(({ hashes }) => [...hashes])),
    },
    tried: rows.flatMap(({ step }) => step ?? []),
  };
}

/** The tools that `verifyFixes` would run. It starts nothing. */
export async function listTrials(snapshot: Snapshot, options: PlanOptions): Promise<PlannedTrial[]> {
  const scopes = listScopes(await draftForTrials(snapshot, options), options.only ?? []);
  return Promise.all(
    scopes
      .flatMap(({ sources }) => [...sources.values()])
      .map(async ({ manager, source, owner }) => ({
        tool: manager.name,
        folder: lockfileFolder(source),
        files: owner.files,
        commands: (await planRun(owner, 'graph', snapshot.options.roots))?.commands ?? [],
      })),
  );
}

function draftForTrials(snapshot: Snapshot, options: PlanOptions): Promise<Draft> {
  return draftPlan(
    snapshot,
    options,
    snapshot.inventory.projects.map(({ ecosystem }) => ecosystem),
  );
}

async function verifyScope(
  scope: TrialScope,
  copied: CopiedFiles,
  draft: Draft,
  snapshot: Snapshot,
  options: VerifyOptions,
): Promise<ScopeResult> {
  const { sources, targets } = scope;
  const { retry, onProgress } = options;
  try {
    return await withScratchCopy(copied, options, async (copy) => {
      const trials = new Trials(copy, sources, snapshot, options);
      for (const source of sources.values()) {
        const whyNotTried = await source.tool.whyNotTried?.(trials.context(source));
        if (whyNotTried !== undefined) {
          return { rows: [], whyNotTried };
        }
      }
      const request = { ...scope, trials, installations: draft.installations, find: draft.find, onProgress };
      const found = retry ? listEarlierRows(retry.plan, scope) : await searchForSteps(request);
      return tryChosenSteps(request, found, (row) => isChosen(row, options));
    });
  } catch (error) {
    const [first] = sources.values();
    if (!(error instanceof ToolError) || !first) {
      throw error;
    }
    const { code, summary: cause, lastLines } = error;
    const { manager, source } = first;
    const severity = targets.length > 0 ? 'error' : 'note';
    const problems: Problem[] = [
      { code: 'trial-failed', severity, file: source.file, tool: manager.name, cause, lastLines },
    ];
    if (code === 'missing') {
      return { rows: [], whyNotTried: cause, problems };
    }
    const obstacle: Obstacle = { code: 'tool-error', output: [cause] };
    const rows = targets.flatMap((each) =>
      listFailed(each, new Map(each.wanted.map(({ finding }) => [finding, obstacle]))),
    );
    return { rows, problems };
  }
}

/** A major upgrade can break the project, and an override can have another purpose. Each must be asked for. */
function isChosen(step: FixStep, { only = [], includesMajor = false, retry }: VerifyOptions): boolean {
  if (retry) {
    return retry.keys.includes(step.key);
  }
  const isNamed = only.length > 0 && isSelected([step.name], step.ecosystem, only);
  return (
    isNamed ||
    (isStepSelected(step, only) && step.action !== 'remove-override' && (includesMajor || !step.isMajor))
  );
}

function listEarlierRows({ steps, tried }: VerifiedPlan, { sources }: TrialScope): PlanRow[] {
  return steps.flatMap((row) => {
    const step = tried.find(({ key }) => key === row.key);
    return step && sources.has(step.main.source) ? { row, step } : [];
  });
}

/** The steps of the plan without a tool for the findings that no trial was made for, each with the reason. */
function listUntried(
  { plan, installations, isWanted }: Draft,
  results: readonly (ScopeResult & TrialScope)[],
): FixStep[] {
  const byFinding = new Map(
    results.flatMap((result) =>
      result.targets.flatMap(({ wanted }) => wanted.map(({ finding }) => [finding.id, result] as const)),
    ),
  );
  return plan.steps.flatMap((step) => {
    const wanted = stepFindings(step).filter(({ verdict }) => isWanted(verdict));
    const scopes = wanted.map(({ findingId }) => byFinding.get(findingId));
    if (scopes.every((scope) => scope && scope.whyNotTried === undefined)) {
      return [];
    }
    const manager = step.file === null ? undefined : installations.findSource(step.file)?.manager;
    const otherwise =
      step.notes.includes('not-editable') || !manager
        ? 'No local dependency file sets this version.'
        : step.obstacle
          ? 'No change of a version alone can fix it.'
          : 'CVE Lens cannot run the package manager of this file.';
    return { ...step, whyNotTried: scopes.find((scope) => scope?.whyNotTried)?.whyNotTried ?? otherwise };
  });
}

function joinChanges(changes: readonly FileChange[]): FileChange[] {
  return [...indexBy(changes, ({ file }) => [file])].flatMap(([file, same]) => {
    if (new Set(same.map(({ after }) => after)).size > 1) {
      throw new LensError(
        'bad-input',
        `${file}: Two projects need different changes to it. Fix one project at a time.`,
      );
    }
    return same.slice(0, 1);
  });
}
