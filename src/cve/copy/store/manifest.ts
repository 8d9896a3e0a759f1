import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { errorCode, LensError } from '../../../base/errors';
import { removeFile, replaceFile } from '../../../platform/storage/files';
import { copyFolder, manifestFile } from './paths';
import { isObject } from '../../../base/validate';

// The files of a generation never change once the manifest names it, and replacing the manifest is the
// one step that changes the copy. So readers need no lock, and no open file is ever replaced.

/** Covers the manifest, the tables, and the way in which records are indexed. */
const FORMAT_VERSION = 1;

/** What the next sync from the public feeds needs in order to fetch only what has changed. */
const FeedStateSchema = v.object({
  /** By the name of each NVD file. */
  checksums: v.record(v.string(), v.string()),
  /** NVD's own time, up to which the copy has all of its changes. */
  modifiedAt: v.nullable(v.number()),
  /** The earliest change in NVD's `modified` file. Null if that file was empty or reset. */
  changesFrom: v.nullish(v.number()),
  /** The size of that file. */
  changesBytes: v.optional(v.number()),
  /** By each feed that was joined. Null for one that sent none. */
  etags: v.record(v.string(), v.nullable(v.string())),
});

const ManifestSchema = v.object({
  generation: v.pipe(v.string(), v.regex(/^copy-[0-9a-f]+$/)),
  /** The size of the database, which shows at once if it was cut short. */
  bytes: v.number(),
  count: v.number(),
  source: v.string(),
  asOf: v.number(),
  syncedAt: v.number(),
  staleSince: v.optional(v.number()),
  missing: v.optional(v.array(v.string()), []),
  feeds: v.optional(FeedStateSchema),
});

export type FeedState = v.InferOutput<typeof FeedStateSchema>;
export type CopyManifest = v.InferOutput<typeof ManifestSchema>;

export function newGeneration(): string {
  return `copy-${randomBytes(6).toString('hex')}`;
}

/** `downloads` is a folder that lasts as long as the sync; `damaged` is a mark that a reader leaves. */
export function generationFile(
  home: string,
  generation: string,
  part: 'db' | 'epss' | 'downloads' | 'damaged' | 'json',
): string {
  return path.join(copyFolder(home), `${generation}.${part}`);
}

/** Undefined when there is no copy. */
export function readCopyManifest(home: string): CopyManifest | undefined {
  let value: unknown;
  try {
    value = JSON.parse(fs.readFileSync(manifestFile(home), 'utf8'));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') {
      return undefined;
    }
  }
  if (isObject(value) && typeof value.version === 'number' && value.version !== FORMAT_VERSION) {
    throw new LensError(
      'storage',
      'The offline copy was made by another version of CVE Lens, and is not used. Download it again.',
    );
  }
  const result = v.safeParse(ManifestSchema, value);
  if (!result.success) {
    throw damagedCopy();
  }
  return result.output;
}

export function damagedCopy(cause?: unknown): LensError {
  return new LensError('storage', 'The offline copy is damaged, and is not used. Download it again.', {
    cause,
  });
}

export async function writeManifest(home: string, manifest: CopyManifest): Promise<void> {
  const draft = generationFile(home, manifest.generation, 'json');
  await replaceFile(manifestFile(home), draft, JSON.stringify({ version: FORMAT_VERSION, ...manifest }));
}

export function removeManifest(home: string): Promise<void> {
  return removeFile(manifestFile(home));
}
