import type { Command } from 'commander';
import type { Answer } from '../../model/answer';
import { describeOrigin } from '../../model/copySource';
import { oneLine } from '../../base/escape';
import type { ListedPackage } from '../../model/impact';
import { packageFacts } from '../../impact/wording';
import type { Scoring } from '../../model/models';
import type { Problem } from '../../model/problems';
import { DETAILED } from '../../cve/recordFacts';
import { mergeSourceProblems, verdictProblems } from '../../cve/lookUp/sourceProblems';
import { summarize } from '../../cve/summary';
import { recordState } from '../../model/verdict';
import { joinParts } from '../../model/wording';
import { findListedPackages } from '../../impact/listedPackages';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { parseIdArguments } from '../ids';
import { sharedOptions } from '../options';
import { print, printJson, warnOfProblem } from '../output';
import { toWireRecord } from '../../wire/records';
import { withPolicies } from '../policy';

export function addShow(program: Command): void {
  program
    .command('show')
    .description('print the verdict on CVEs, or on GHSA, PYSEC, RUSTSEC and GO advisories')
    .argument('<id...>')
    .action(async (texts: string[], _options: unknown, command: Command) => {
      const options = await withPolicies(sharedOptions(command), ['.']);
      const { ids, problems: malformed } = parseIdArguments(texts);
      await withEngine(options, async (engine) => {
        const [answers, { listed, notes }] = await Promise.all([
          engine.lookUp(ids, { depth: 'full' }),
          findListedPackages(engine, options.json ? [] : ids),
        ]);
        for (const [index, answer] of ids.flatMap((id) => answers.get(id) ?? []).entries()) {
          if (options.json) {
            await Promise.all(answer.records.map(toWireRecord).map(printJson));
          } else {
            await print(
              (index > 0 ? '\n' : '') +
                readable(answer, listed.get(answer.id) ?? [], options, engine.service?.url ?? 'public feeds'),
            );
          }
        }
        const problems = [...malformed, ...notes, ...answerProblems([...answers.values()])];
        problems.forEach(warnOfProblem);
        // Like a gate, it must not succeed with a verdict that may be too low.
        process.exitCode = chooseExitStatus({ problems, isGate: true });
      });
    });
}

function readable(
  answer: Answer,
  listed: readonly ListedPackage[],
  scoring: Scoring,
  source: string,
): string {
  const { id, headline, lines, facts, asOf } = summarize(answer, scoring, false, DETAILED);
  const labelled = [...packageFacts(listed, DETAILED), ...facts].map(
    ({ label, text }) => `${label}: ${text}`,
  );
  const details = [
    ...lines,
    ...labelled,
    ...(asOf ? [`(${describeOrigin(answer.copySource, source)}, as of ${asOf})`] : []),
  ];
  return [oneLine(joinParts(id, headline)), ...details.map((line) => `  ${oneLine(line)}`)].join('\n');
}

function answerProblems(answers: readonly Answer[]): Problem[] {
  const records = answers.flatMap((answer) => answer.records);
  const unknown = new Set([
    ...answers.filter(({ advisory }) => advisory === null).map(({ id }) => id),
    ...records.filter((record) => recordState(record) === 'not-found').map(({ id }) => id),
  ]);
  const ofSources = mergeSourceProblems([
    ...answers.flatMap(({ problems }) => problems),
    // The output says "No score" if the chosen model has none, which is not a failure here.
    ...verdictProblems(answers, { model: 'auto' }),
  ]);
  return [
    ...ofSources.filter(({ code }) => code !== 'source-lacks-cve'),
    ...answers
      .filter((answer) => answer.advisory && answer.records.length === 0)
      .map(({ id }): Problem => ({ code: 'id-without-cve', severity: 'note', id })),
    ...[...unknown].map((id): Problem => ({ code: 'id-not-found', severity: 'error', id })),
  ];
}
