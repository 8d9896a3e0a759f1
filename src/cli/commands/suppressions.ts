import type { Command } from 'commander';
import type { ReviewedSuppression } from '../../model/suppressions';
import { count } from '../../model/wording';
import { withEngine } from '../engine';
import { chooseExitStatus } from '../exitStatus';
import { excludeOption, maxAgeOption, sharedOptions } from '../options';
import { displayPath, print, printJson, printTable, warn, warnOfProblem } from '../output';
import { withPolicies } from '../policy';

export function addSuppressions(program: Command): void {
  program
    .command('suppressions')
    .description('review ignore files for CVEs that have become dangerous since they were ignored')
    .argument('[path...]', 'ignore files, or folders to search', ['.'])
    .option('--strict', 'also exit 1 for every entry that is exploited or likely to be')
    .addOption(maxAgeOption())
    .addOption(excludeOption())
    .action(async (paths: string[], { strict }: { strict?: boolean }, command: Command) => {
      const options = await withPolicies(sharedOptions(command), paths);
      const { reviewSuppressions } = await import('../../scan/reviewSuppressions');
      const { entries, problems, filesRead, asOf } = await withEngine(options, (engine) =>
        reviewSuppressions(engine, paths, options),
      );
      const fails = ({ needsReview, status }: ReviewedSuppression): boolean =>
        needsReview || (strict === true && ['exploited', 'likely'].includes(status));

      process.exitCode = chooseExitStatus({ problems, needsAction: entries.some(fails), isGate: true });
      problems.forEach(warnOfProblem);
      if (filesRead === 0) {
        warn('No ignore file was found.');
      } else if (options.json) {
        for (const entry of entries) {
          await printJson(publicForm(entry));
        }
      } else {
        await printReadable(entries, filesRead, fails);
        if (asOf) {
          await print(`The data is as of ${asOf}.`);
        }
      }
    });
}

function publicForm(entry: ReviewedSuppression): object {
  const { id, cves, file, line, reason, scope, expires, suppressed_at, verdict, status } = entry;
  const review = { verdict, status, needs_review: entry.needsReview, message: entry.message };
  return { id, cves, file: displayPath(file), line, reason, scope, expires, suppressed_at, ...review };
}

async function printReadable(
  entries: readonly ReviewedSuppression[],
  files: number,
  fails: (entry: ReviewedSuppression) => boolean,
): Promise<void> {
  const shown = entries.filter(({ status }) => status !== 'expired');
  if (shown.length > 0) {
    const rows = shown.map((entry) => [
      fails(entry) ? '!' : '',
      entry.status,
      entry.id,
      `${displayPath(entry.file)}:${entry.line}`,
      entry.message,
    ]);
    await printTable(['', 'STATUS', 'ID', 'WHERE', 'DETAILS'], rows);
    await print('');
  }
  const failing = entries.filter(fails).length;
  const unchecked = entries.filter(({ status }) => status === 'not-checked').length;
  const tally = [
    failing > 0 ? `${count(failing, 'needs', 'need')} review (!)` : 'none needs review',
    unchecked > 0 && `${count(unchecked, 'was', 'were')} not checked`,
    shown.length < entries.length &&
      `${count(entries.length - shown.length, 'has', 'have')} expired (--json lists them)`,
  ];
  await print(
    `${count(entries.length, 'entry', 'entries')} in ${count(files, 'ignore file')}: ${tally.filter(Boolean).join(', ')}.`,
  );
}
