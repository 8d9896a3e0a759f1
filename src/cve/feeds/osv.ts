import * as v from 'valibot';
import { findEcosystem } from '../../ecosystems';
import { type OsvAdvisory, withoutSuffix } from '../../model/advisory';
import { type Advisory, AdvisorySchema } from '../../model/answer';
import { OsvRecordSchema } from '../../model/osvRecord';
import { opening } from '../../model/wording';
import { DAY } from '../../base/time';
import { fetchDocument } from './document';
import type { IdFeed } from './feed';

export const OSV_API = 'https://api.osv.dev/v1';

/** @param id The advisory's own id, or the alias that was asked for. */
export function toAdvisory(known: OsvAdvisory, id = known.id): Advisory {
  const { aliases, upstream, summary, details, withdrawn, severity, cvss, informational } = known;
  return {
    id,
    // A distribution's advisory names the CVEs that it fixes as `upstream`.
    aliases: [...new Set([known.id, ...aliases, ...upstream])].filter((alias) => alias !== id),
    summary: summary ?? (details && opening(details)),
    withdrawn,
    severity,
    cvss,
    informational,
    affected: known.affected
      .filter(({ ecosystem }) => findEcosystem(withoutSuffix(ecosystem)))
      .map((entry) => ({ ...entry, versions: [] })),
  };
}

const DocumentSchema = v.pipe(
  OsvRecordSchema,
  v.transform((record) => toAdvisory(record)),
);

export const osv: IdFeed<Advisory> = {
  name: 'osv',
  ttlMs: 3 * DAY,
  schema: AdvisorySchema,
  fetch(client, question) {
    const url = `${OSV_API}/vulns/${encodeURIComponent(question.ids[0])}`;
    return fetchDocument(
      client,
      question,
      { feed: 'osv', url, idsOf: ({ id, aliases }) => [id, ...aliases] },
      DocumentSchema,
    );
  },
};
