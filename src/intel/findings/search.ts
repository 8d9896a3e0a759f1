import { isKind } from '../../core/errors';
import type { RatedFinding } from '../../core/findings';
import type { Problem } from '../../core/problems';
import type { Scoring } from '../../core/models';
import { matchesFinding } from '../../core/query/match';
import { parseFindingQuery } from '../../core/query/parse';
import type { Engine } from '../engine';
import { inSlices } from '../slices';
import { decidingIds } from './ratings';

/**
 * The project's findings that match a query, judged by their stored CVE records. A service has a
 * syntax of its own, so with one, a query that can't be read here is a note and not an error.
 */
export async function searchOwnFindings(
  engine: Engine,
  findings: readonly RatedFinding[],
  text: string,
  scoring: Scoring,
  signal?: AbortSignal,
): Promise<{ findings: RatedFinding[]; problems: Problem[] }> {
  try {
    const query = parseFindingQuery(text);
    const ids = new Set<string>();
    for await (const finding of inSlices(findings, signal)) {
      decidingIds(finding).forEach((id) => ids.add(id));
    }
    const answers = await engine.lookUp(ids, { storedOnly: true, signal });
    const matches: RatedFinding[] = [];
    for await (const finding of inSlices(findings, signal)) {
      const records = decidingIds(finding).flatMap((id) => answers.get(id)?.records ?? []);
      if (matchesFinding(query, { ...finding, records }, scoring)) {
        matches.push(finding);
      }
    }
    return { findings: matches, problems: [] };
  } catch (error) {
    if (!engine.service || !isKind(error, 'bad-input', 'limit')) {
      throw error;
    }
    const message = `Only the service was searched. ${error.message}`;
    return {
      findings: [],
      problems: findings.length > 0 ? [{ message, code: 'untyped', severity: 'note' }] : [],
    };
  }
}
