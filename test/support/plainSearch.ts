import { modelScore, type Scoring } from '../../src/model/models';
import { matchesCve } from '../../src/query/match';
import { parseCveQuery } from '../../src/query/parse';
import type { WireRecord } from '../../src/wire/schemas';
import { assess, worstFirst } from '../../src/model/verdict';
import { fromWireRecord } from '../../src/wire/records';

/** The ids that a search should give, found without any index. */
export function plainSearch(records: WireRecord[], text: string, scoring: Scoring, order = 'score') {
  const query = parseCveQuery(text);
  return records
    .map(fromWireRecord)
    .filter((record) => matchesCve(query, record, scoring))
    .map((record) => ({
      id: record.id,
      score: modelScore(record, scoring.model)?.score ?? -1,
      rating: assess(record, scoring),
    }))
    .sort(
      (a, b) =>
        (order === 'score' ? b.score - a.score : worstFirst(a.rating, b.rating)) || (a.id < b.id ? -1 : 1),
    )
    .map(({ id }) => id);
}
