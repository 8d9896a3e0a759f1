import type { Command } from 'commander';
import type { Answer } from '../../core/answer';
import { isKind } from '../../core/errors';
import { oneLine } from '../../core/escape';
import { distinctIds, parseId } from '../../core/ids';
import { DEFAULT_SCORING, type Scoring } from '../../core/models';
import { isFailure } from '../../core/problems';
import { verdictProblems } from '../../core/sourceProblems';
import { summarize } from '../../core/summary';
import { isExploitationChecked, stateOf } from '../../core/verdict';
import { joinParts } from '../../core/wording';
import { withEngine } from '../engine';
import { sharedOptions } from '../options';
import { EXIT, print, printJson, raiseExitStatus, warn } from '../output';

export function addShow(program: Command): void {
  program
    .command('show')
    .description('print the verdict on CVEs, or on GHSA, PYSEC, RUSTSEC and GO advisories')
    .argument('<id...>')
    .action(async (texts: string[], _options: unknown, command: Command) => {
      const options = sharedOptions(command);
      const ids = texts.flatMap(idsIn);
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
        reportShortfalls([...answers.values()], options);
      });
    });
}

/** A malformed id fails the command, but the other ids are still shown. */
function idsIn(text: string): string[] {
  try {
    const ids = distinctIds(text);
    // The shell splits a pasted list after its commas.
    return ids.length > 1 ? ids : [parseId(text.replace(/[,;]$/, ''))];
  } catch (error) {
    if (!isKind(error, 'bad-input')) {
      throw error;
    }
    warn(error.message);
    raiseExitStatus(EXIT.failed);
    return [];
  }
}

function readable(answer: Answer, scoring: Scoring, source: string): string {
  const { id, headline, lines, asOf } = summarize(answer, scoring);
  const details = [...lines, ...(asOf ? [`(${source}, as of ${asOf})`] : [])];
  return [oneLine(joinParts(id, headline)), ...details.map((line) => `  ${oneLine(line)}`)].join('\n');
}

function reportShortfalls(answers: Answer[], scoring: Scoring): void {
  const records = answers.flatMap((answer) => answer.records);
  const unknown = [
    ...answers.filter(({ advisory }) => advisory === null).map(({ id }) => id),
    ...records.filter((record) => stateOf(record) === 'not-found').map(({ identifier }) => identifier),
  ];
  const warnings = [
    ...answers.flatMap((answer) => summarize(answer, scoring).caveats),
    ...answers
      .filter((answer) => answer.advisory && answer.records.length === 0)
      .map(({ id }) => `${id} has no CVE.`),
    ...unknown.map((id) => `${id} was not found.`),
  ];
  new Set(warnings).forEach((warning) => warn(warning));
  if (
    unknown.length > 0 ||
    verdictProblems(answers, DEFAULT_SCORING).some(isFailure) ||
    !records.every(isExploitationChecked)
  ) {
    raiseExitStatus(EXIT.failed);
  }
}
