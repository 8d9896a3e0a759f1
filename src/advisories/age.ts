import { minBy } from 'es-toolkit';
import { isKind } from '../base/errors';
import { type DataAge, measureAge } from '../model/age';
import type { EcosystemName } from '../model/findings';
import type { Problem } from '../model/problems';
import { readDatabase } from './database/database';
import type { AdvisoryContext, OsvAnswer } from './osvApi';

/** An expired answer of OSV's that is used because the request failed. */
export interface StaleAnswer {
  readonly fetchedAt: number;
  readonly cause: string;
}

/**
 * Updates the downloaded databases of these ecosystems that are over a day old. An imported one is never
 * replaced. Gives a problem for each that is left too old, or could not be updated.
 */
export async function updateOldDatabases(
  context: AdvisoryContext,
  ecosystems: Iterable<EcosystemName>,
  maxAgeDays?: number,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const ecosystem of new Set(ecosystems)) {
    const due = findDueDatabase(context.home, ecosystem, maxAgeDays);
    if (!due) {
      continue;
    }
    const { age, isImported } = due;
    const failure = isImported ? undefined : await context.osv.updateDatabase(ecosystem);
    const isTooOld = age.isTooOld && (isImported || failure !== undefined);
    // Offline, data within the limit is what the user expects: its date says enough.
    if (isTooOld || failure?.isOffline === false) {
      const severity = isTooOld ? 'warning' : 'note';
      problems.push({
        code: 'advisory-database-old',
        severity,
        ecosystem,
        age,
        isImported,
        cause: failure?.cause,
      });
    }
  }
  return problems;
}

function findDueDatabase(
  home: string,
  ecosystem: EcosystemName,
  maxAgeDays: number | undefined,
): { age: DataAge; isImported: boolean } | undefined {
  try {
    return readDatabase(home, ecosystem, (database) => {
      const age = measureAge(database.asOf, maxAgeDays);
      return age.days >= 1 || age.isTooOld ? { age, isImported: database.isImported } : undefined;
    });
  } catch (error) {
    // Whoever reads its advisories reports a damaged database.
    if (!isKind(error, 'storage')) {
      throw error;
    }
    return undefined;
  }
}

/** The problem for the oldest of these answers, if there is one. */
export function staleAnswerProblems(answers: readonly StaleAnswer[], maxAgeDays?: number): Problem[] {
  const oldest = minBy(answers, ({ fetchedAt }) => fetchedAt);
  if (!oldest) {
    return [];
  }
  const age = measureAge(oldest.fetchedAt, maxAgeDays);
  return [{ code: 'osv-answer-old', severity: age.isTooOld ? 'warning' : 'note', age, cause: oldest.cause }];
}

export function findStaleAnswers(answers: readonly OsvAnswer<unknown>[]): StaleAnswer[] {
  return answers.flatMap(({ fetchedAt, failure }) =>
    failure && fetchedAt !== undefined ? [{ fetchedAt, cause: failure.cause }] : [],
  );
}
