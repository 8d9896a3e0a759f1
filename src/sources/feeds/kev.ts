import * as v from 'valibot';
import { decodeText } from '../../core/text';
import { HOUR } from '../../core/time';
import { parseReply } from '../reply';
import type { TableFeed } from './feed';

const FILE = 'known_exploited_vulnerabilities.json';
const trimmed = v.pipe(v.string(), v.trim());

const KevEntrySchema = v.object({
  cveID: trimmed,
  // Without it, nothing would be exploited since it was ignored.
  dateAdded: v.pipe(trimmed, v.regex(/^\d{4}-\d\d-\d\d/)),
  vendorProject: v.nullish(trimmed),
  product: v.nullish(trimmed),
  vulnerabilityName: v.nullish(trimmed),
  shortDescription: v.nullish(trimmed),
  requiredAction: v.nullish(trimmed),
  dueDate: v.nullish(trimmed),
  knownRansomwareCampaignUse: v.nullish(trimmed),
});

export type KevEntry = v.InferOutput<typeof KevEntrySchema>;

const CatalogSchema = v.object({ vulnerabilities: v.array(KevEntrySchema) });

export const kev: TableFeed<KevEntry> = {
  name: 'kev',
  ttlMs: 6 * HOUR,
  schema: KevEntrySchema,
  url: `https://www.cisa.gov/sites/default/files/feeds/${FILE}`,
  // CISA's own site answers 403 on some networks.
  fallbackUrls: [`https://raw.githubusercontent.com/cisagov/kev-data/develop/${FILE}`],
  parse(bytes) {
    const { vulnerabilities } = parseReply('KEV', decodeText(bytes), CatalogSchema);
    return new Map(vulnerabilities.map((entry) => [entry.cveID.toUpperCase(), entry]));
  },
};
