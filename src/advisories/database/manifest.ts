import fs from 'node:fs';
import * as v from 'valibot';
import { errorCode, LensError } from '../../base/errors';
import { advisoriesManifestFile } from './paths';
import { isObject } from '../../base/validate';

// A file never changes once the manifest names it, and replacing the manifest is the one step that changes
// the database. So readers need no lock, and a failed download changes nothing.

/** Covers the manifest, the tables and the stored shape of an advisory. */
const FORMAT_VERSION = 1;

const EntrySchema = v.object({
  file: v.pipe(v.string(), v.regex(/^osv-[0-9a-f]+\.db$/)),
  /** The file's size, which shows at once if it was cut short. */
  bytes: v.number(),
  count: v.number(),
  /** The time up to which it has OSV's advisories. */
  asOf: v.number(),
  /** Release 0.2.0 did not store it. */
  isImported: v.optional(v.boolean()),
  /** Each record has the packages and functions that it names. Those of release 0.2.0 lack them. */
  hasAffectedCode: v.optional(v.boolean()),
});

const ManifestSchema = v.object({ ecosystems: v.record(v.string(), EntrySchema) });

export type ManifestEntry = v.InferOutput<typeof EntrySchema>;

/** By ecosystem. */
export type AdvisoryManifest = ReadonlyMap<string, ManifestEntry>;

/** Empty when there is no database. */
export function readAdvisoryManifest(home: string): AdvisoryManifest {
  let value: unknown;
  try {
    value = JSON.parse(fs.readFileSync(advisoriesManifestFile(home), 'utf8'));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') {
      return new Map();
    }
  }
  if (isObject(value) && typeof value.version === 'number' && value.version > FORMAT_VERSION) {
    throw new LensError('storage', 'The advisory database was written by a newer CVE Lens. Update this one.');
  }
  const result = v.safeParse(ManifestSchema, value);
  if (!result.success) {
    throw new DamagedDatabaseError();
  }
  return new Map(Object.entries(result.output.ecosystems));
}

export function serializeManifest(manifest: AdvisoryManifest): string {
  return JSON.stringify({ version: FORMAT_VERSION, ecosystems: Object.fromEntries(manifest) });
}

export class DamagedDatabaseError extends LensError {
  constructor(cause?: unknown) {
    super('storage', 'The advisory database is damaged. Download it again.', { cause });
  }
}
