import * as v from 'valibot';
import { LensError } from '../../base/errors';
import { HOUR, SECOND } from '../../base/time';
import type { IdFeed } from '../../cve/feeds/feed';
import { OSV_API } from '../../cve/feeds/osv';

/** OSV takes 1,000 queries a call. Storing half as many answers keeps the editor's thread free. */
const QUERIES_PER_CALL = 500;

/** A page holds 1,000 advisories of one package. */
const MAX_PAGES = 50;

/** A batch may take OSV 35 s. */
const BATCH_TIMEOUT_MS = 45 * SECOND;

const text = v.nullish(v.string(), null);
const optionalList = <T extends v.GenericSchema>(
  item: T,
): v.NullishSchema<v.ArraySchema<T, undefined>, readonly []> => v.nullish(v.array(item), []);

const QuerySchema = v.pipe(v.string(), v.parseJson(), v.tuple([v.string(), v.string(), text]));

// Not `object`: a result that is an error, or of another API, must not read as "no advisories".
const ResultSchema = v.pipe(
  v.looseObject({ vulns: optionalList(v.object({ id: v.string() })), next_page_token: text }),
  v.check((result) => !('error' in result || 'code' in result)),
);

/** The id by which `osvMatches` is asked about a package's version, or with null about all its versions. */
export function packageQuery(ecosystem: string, name: string, version: string | null): string {
  return JSON.stringify([ecosystem, name, version]);
}

/** The ids of the advisories that affect each package version. */
export const osvMatches: IdFeed<string[]> = {
  name: 'osv',
  ttlMs: 6 * HOUR,
  schema: v.array(v.string()),
  batch: { size: QUERIES_PER_CALL },
  async fetch(client, { ids, priority }) {
    const values = new Map<string, string[]>();
    let open: { id: string; token?: string }[] = ids.map((id) => ({ id }));
    for (let page = 0; open.length > 0; page++) {
      if (page === MAX_PAGES) {
        throw new LensError('limit', `OSV's response is over the limit of ${MAX_PAGES} pages.`);
      }
      const queries = open.map(({ id, token }) => {
        const [ecosystem, name, version] = v.parse(QuerySchema, id);
        return { package: { ecosystem, name }, version: version ?? undefined, page_token: token };
      });
      const { results } = await client.json(
        {
          feed: 'osv',
          url: `${OSV_API}/querybatch`,
          priority,
          timeoutMs: BATCH_TIMEOUT_MS,
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ queries }),
        },
        // Only its place ties a result to its query.
        v.object({ results: v.pipe(v.array(ResultSchema), v.length(queries.length)) }),
      );
      open = open.flatMap(({ id }, at) => {
        const { vulns = [], next_page_token: token } = results[at] ?? {};
        values.set(id, [...new Set([...(values.get(id) ?? []), ...vulns.map((vuln) => vuln.id)])]);
        return token ? [{ id, token }] : [];
      });
    }
    return { values };
  },
};
