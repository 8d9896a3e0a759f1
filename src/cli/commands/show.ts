import type { Command } from 'commander';
import type { Answer } from '../../core/answer';
import { describeOrigin } from '../../core/copySource';
import { isKind } from '../../core/errors';
import { oneLine } from '../../core/escape';
import { distinctIds, parseId } from '../../core/ids';
import type { Scoring } from '../../core/models';
import type { Problem } from '../../core/problems';
import { mergeSourceProblems, verdictProblems } from '../../core/sourceProblems';
import { summarize } from '../../core/summary';
import { stateOf } from '../../core/verdict';
import { joinParts } from '../../core/wording';
import { withEngine } from '../engine';
import { exitStatusOf } from '../exitStatus';
import { sharedOptions } from '../options';
import { print, printJson, warnOfProblem } from '../output';

export function addShow(program: Command): void {
  program
    .command('show')
    .description('print the verdict on CVEs, or on GHSA, PYSEC, RUSTSEC and GO advisories')
    .argument('<id...>')
    .action(async (texts: string[], _options: unknown, command: Command) => {
      const options = sharedOptions(command);
      const given = texts.flatMap(idsIn);
      const ids = given.filter((each) => typeof each === 'string');
      await withEngine(options, async (engine) => {
        const answers = await engine.lookUp(ids, { depth: 'full' });
        for (const [index, answer] of ids.flatMap((id) => answers.get(id) ?? []).entries()) {
          if (options.json) {
            await Promise.all(answer.records.map(printJson));
          } else {
            await print(
              (index > 0 ? '\n' : '') + readable(answer, options, engine.service?.url ?? 'public feeds'),
            );
          }
        }
        const problems = [
          ...given.filter((each) => typeof each !== 'string'),
          ...problemsOf([...answers.values()]),
        ];
        problems.forEach(warnOfProblem);
        // Like a gate, it must not succeed with a verdict that may be too low.
        process.exitCode = exitStatusOf({ problems, isGate: true });
      });
    });
}

/** A malformed id fails the command, but the other ids are still shown. */
function idsIn(text: string): (string | Problem)[] {
  try {
    const ids = distinctIds(text);
    // The shell splits a pasted list after its commas.
    return ids.length > 1 ? ids : [parseId(text.replace(/[,;]$/, ''))];
  } catch (error) {
    if (!isKind(error, 'bad-input')) {
      throw error;
    }
    return [{ code: 'id-malformed', severity: 'error', cause: error.message }];
  }
}

function readable(answer: Answer, scoring: Scoring, source: string): string {
  const { id, headline, lines, asOf } = summarize(answer, scoring);
  const details = [
    ...lines,
    ...(asOf ? [`(${describeOrigin(answer.copySource, source)}, as of ${asOf})`] : []),
  ];
  return [oneLine(joinParts(id, headline)), ...details.map((line) => `  ${oneLine(line)}`)].join('\n');
}

function problemsOf(answers: readonly Answer[]): Problem[] {
  const records = answers.flatMap((answer) => answer.records);
  const unknown = new Set([
    ...answers.filter(({ advisory }) => advisory === null).map(({ id }) => id),
    ...records.filter((record) => stateOf(record) === 'not-found').map(({ identifier }) => identifier),
  ]);
  const ofSources = mergeSourceProblems([
    ...answers.flatMap(({ problems }) => problems),
    // The output says "No score" if the chosen model has none, which is no failure here.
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
