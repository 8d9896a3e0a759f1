import { uniqBy } from 'es-toolkit';
import { oneLine } from '../base/escape';
import { byImpact, type Impact } from '../model/impact';
import { affectedPackages, describeAffected, describeImpact, IMPACT_TITLES } from '../impact/wording';
import type { Problem } from '../model/problems';
import { joinParts } from '../model/wording';
import { findImpact } from '../impact/checkAffected';
import { withEngine } from './engine';
import { chooseExitStatus } from './exitStatus';
import { scanProject } from './findings/project';
import { parseIdArguments } from './ids';
import type { SharedOptions } from './options';
import { displayPath, print, printJson, warnOfProblem } from './output';

export async function listImpacts(
  texts: readonly string[],
  paths: readonly string[],
  options: SharedOptions,
): Promise<void> {
  const { ids, problems: malformed } = parseIdArguments(texts);
  const impacts = await withEngine(
    options,
    async (engine) => {
      const overrides = { dependencies: 'list', skipsVerdicts: true, usesService: true } as const;
      const snapshot = await scanProject(engine, paths, options, overrides);
      return Promise.all([...new Set(ids)].map((id) => findImpact(snapshot, id)));
    },
    // The ids in the project's reports and ignore files stay on this machine too.
    { lookUp: { storedOnly: true } },
  );
  const needsAction = impacts.some(({ status }) => status === 'affected');
  const impactProblems = needsAction ? [] : impacts.flatMap(({ problems }) => problems);
  process.exitCode = chooseExitStatus({
    problems: [...malformed, ...impactProblems],
    needsAction,
    isGate: true,
  });

  for (const impact of options.json ? impacts : impacts.toSorted(byImpact)) {
    await (options.json ? printRows(impact) : printReadable(impact));
  }
  const notShown = impacts.flatMap((impact) => (options.json ? impact.problems : notPrinted(impact)));
  uniqBy([...malformed, ...notShown], (problem) => JSON.stringify(problem)).forEach(warnOfProblem);
}

async function printRows({ id, status, packages }: Impact): Promise<void> {
  for (const used of packages.length > 0 ? packages : [undefined]) {
    await printJson({
      id,
      status: used?.status ?? status,
      ecosystem: used?.ecosystem ?? null,
      name: used?.name ?? null,
      version: used?.version ?? null,
      file: used?.file ? displayPath(used.file) : null,
      line: used?.line ?? null,
      fixed_version: used?.fixedVersion ?? null,
    });
  }
}

async function printReadable(impact: Impact): Promise<void> {
  const lines =
    impact.status === 'affected'
      ? affectedPackages(impact).map((used) => describeAffected(used, displayPath))
      : [describeImpact(impact, displayPath)];
  await print(oneLine(joinParts(impact.id, IMPACT_TITLES[impact.status])));
  for (const line of lines) {
    await print(`  ${oneLine(line)}`);
  }
}

/** An unknown answer has given its first cause already, and any other where its graph came from. */
function notPrinted({ status, problems }: Impact): readonly Problem[] {
  return status === 'unknown' ? problems.slice(1) : problems.filter(({ code }) => code !== 'resolved');
}
