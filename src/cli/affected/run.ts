import path from 'node:path';
import { memoize, uniq, uniqBy } from 'es-toolkit';
import { oneLine } from '../../base/escape';
import { narrowSnapshot } from '../../impact/byRepository';
import { findAdvisories, findImpact } from '../../impact/checkAffected';
import { describeAffected, describeImpact, IMPACT_TITLES } from '../../impact/wording';
import { byImpact, type Impact } from '../../model/impact';
import type { Problem } from '../../model/problems';
import { joinParts } from '../../model/wording';
import { loadPolicies, PolicyError } from '../../scan/policy/load';
import type { Snapshot } from '../../scan/snapshot';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { scanProject } from '../findings/project';
import { parseIdArguments } from '../ids';
import type { SharedOptions } from '../options';
import { displayPath, print, warn } from '../output';
import { describeIntroduction, type ImpactRow, printImpactRows, type RowFormat } from './rows';
import { linesByCause } from '../../reports/write/problemLines';
import { describeCodeUsage } from '../../model/codeUsage';
import { withPolicies } from '../policy';

export interface AffectedOptions extends SharedOptions {
  readonly format: RowFormat;
  readonly blame?: boolean;
}

type Answer = Pick<ImpactRow, 'impact' | 'place'>;

export async function listImpacts(
  texts: readonly string[],
  paths: readonly string[],
  options: AffectedOptions,
): Promise<void> {
  const { ids, problems: malformed } = parseIdArguments(texts);
  const places = uniq(paths.map((given) => path.resolve(given)));
  const answers = await findAnswers(uniq(ids), places, options);
  const impacts = answers.map(({ impact }) => impact);
  const needsAction = impacts.some(({ status }) => status === 'affected');
  const impactProblems = needsAction ? [] : impacts.flatMap(({ problems }) => problems);
  process.exitCode = chooseExitStatus({
    problems: [...malformed, ...impactProblems],
    needsAction,
    isGate: true,
  });

  const { format, blame } = options;
  const sorted = format === 'json' ? answers : answers.toSorted((a, b) => byImpact(a.impact, b.impact));
  const rows: ImpactRow[] = [];
  for (const answer of sorted) {
    for (const used of answer.impact.packages.length > 0 ? answer.impact.packages : [undefined]) {
      const since = blame && used ? await (await import('../../impact/blame')).findIntroduction(used) : null;
      rows.push({ ...answer, used, since: blame ? since : undefined });
    }
  }
  await (format === 'table' && places.length === 1 ? printSentences(rows) : printImpactRows(rows, format));
  const notShown = impacts.flatMap((impact) => (format === 'json' ? impact.problems : notPrinted(impact)));
  const problems = uniqBy([...malformed, ...notShown], (problem) => JSON.stringify(problem));
  linesByCause(problems, displayPath).forEach(warn);
}

/** One scan and one look-up for each id serve all paths, and each path gets its own answer. */
async function findAnswers(
  ids: readonly string[],
  places: readonly string[],
  given: SharedOptions,
): Promise<Answer[]> {
  const refused = places.length > 1 ? await findInvalidPolicies(places) : [];
  const readable = places.filter((place) => !refused.some((each) => each.place === place));
  const options = await withPolicies(given, readable);
  return withEngine(
    options,
    async (engine) => {
      const overrides = { dependencies: 'list', skipsVerdicts: true, usesService: true } as const;
      const whole = await scanProject(engine, readable, options, overrides);
      const advisories = memoize((id: string) => findAdvisories(whole, id));
      const answer = async (id: string, place: string | null, part: Snapshot): Promise<Answer> => ({
        place,
        impact: await findImpact(part, id, { advisories, findsUsage: true }),
      });
      if (places.length === 1) {
        return Promise.all(ids.map((id) => answer(id, places[0] ?? null, whole)));
      }
      const parts = places.map((place) => {
        const problems = refused.flatMap((each) => (each.place === place ? each.problem : []));
        return { place, part: narrowSnapshot(whole, place, problems) };
      });
      const all = [...parts, { place: null, part: narrowSnapshot(whole, null) }];
      const answers = await Promise.all(
        ids.flatMap((id) => all.map(({ place, part }) => answer(id, place, part))),
      );
      return answers.filter(({ place, impact }) => place !== null || impact.status === 'affected');
    },
    // The ids in the project's reports and ignore files stay on this machine too.
    { lookUp: { storedOnly: true } },
  );
}

/** A policy file that is invalid must not stop the answer for the other paths. */
async function findInvalidPolicies(
  places: readonly string[],
): Promise<{ place: string; problem: Problem }[]> {
  const found = await Promise.all(
    places.map((place) =>
      loadPolicies([place], process.cwd()).then(
        () => [],
        (error: unknown) => {
          if (!(error instanceof PolicyError)) {
            throw error;
          }
          return [{ place, problem: error.problem }];
        },
      ),
    ),
  );
  return found.flat();
}

async function printSentences(rows: readonly ImpactRow[]): Promise<void> {
  for (const [at, { impact, used, since }] of rows.entries()) {
    const isFirst = rows[at - 1]?.impact !== impact;
    if (isFirst) {
      await print(oneLine(joinParts(impact.id, IMPACT_TITLES[impact.status])));
    }
    if (used?.status === 'affected') {
      const added = since ? ` Here since ${describeIntroduction(since)}.` : '';
      await print(`  ${oneLine(describeAffected(used, displayPath) + added)}`);
      if (used.codeUsage) {
        await print(`    ${oneLine(describeCodeUsage(used.codeUsage, displayPath))}`);
      }
    } else if (isFirst) {
      await print(`  ${oneLine(describeImpact(impact, displayPath))}`);
    }
  }
}

/** An unknown answer has given its first cause already. */
function notPrinted({ status, problems }: Impact): readonly Problem[] {
  return problems.slice(status === 'unknown' ? 1 : 0);
}
