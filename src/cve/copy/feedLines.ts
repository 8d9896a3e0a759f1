import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { inPieces } from '../../base/pieces';
import type { Problem } from '../../model/problems';
import type { CveRecord } from '../../model/records';
import type { FeedName } from '../../model/sources';
import { decodeText } from '../../base/text';
import { toTimestamp } from '../../base/time';
import { joinFeeds, TABLE_FEEDS } from '../feeds';
import { readEpssFile } from '../feeds/epssFile';
import { nvdFileYear } from '../feeds/nvdFiles';
import { Generation } from './store/generation';
import type { CopyManifest } from './store/manifest';
import { Tables } from '../lookUp/tables';
import { readNvdFile, type SavedNvdFile } from './nvdRecords';
import { unpack } from './unpack';
import { recordLine } from '../../wire/records';

export interface FeedInput {
  readonly kind: 'feeds';
  /** Its records stay, except those of the years among `nvdFiles`. */
  readonly base: CopyManifest | undefined;
  /** A later file's record replaces an earlier one's. */
  readonly nvdFiles: readonly SavedNvdFile[];
  readonly epssPath: string | undefined;
}

export interface Observer {
  /** Gets the share of the input that has been read, from 0 to 1. */
  onRead(share: number): void;
  readonly onProblem: (problem: Problem) => void;
}

/** About what a record takes in NVD's files, to weigh the records that stay against those. */
const PACKED_RECORD_BYTES = 200;

/** Joins the downloaded feeds into the lines of a bulk file. */
export async function* feedLines(
  home: string,
  input: FeedInput,
  observer: Observer,
): AsyncGenerator<Uint8Array> {
  const join = await prepareJoin(home, input.epssPath, observer);
  for await (const piece of inPieces(nvdRecords(home, input, observer), (record) =>
    recordLine(join(record)),
  )) {
    yield Buffer.from(piece);
  }
}

async function prepareJoin(
  home: string,
  epssPath: string | undefined,
  observer: Observer,
): Promise<(nvd: CveRecord) => CveRecord> {
  const epssFile = epssPath && (await buffer(unpack({ path: epssPath, name: 'The EPSS file' })));
  const scores = epssFile ? readEpssFile(decodeText(epssFile)) : undefined;
  const missing = scores ? [] : ['epss'];
  const warn = (cause: string): void =>
    observer.onProblem({ code: 'sync-store-warning', severity: 'warning', cause });
  const tables = new Tables(home, { debug: warn, info: warn, warn });
  try {
    const stored = new Map(TABLE_FEEDS.map(({ name, schema }) => [name, tables.all(name, schema)]));
    missing.push(...[...stored].filter(([, entries]) => entries.size === 0).map(([name]) => name));
    const read = ({ name }: { name: FeedName }, key: string): unknown => {
      if (name === 'epss') {
        return scores?.pointOf(key);
      }
      const entries = stored.get(name);
      return entries?.size ? (entries.get(key) ?? null) : undefined;
    };
    // Behind a mirror, scores may be much older than the sync.
    const asOf = toTimestamp(scores?.date);
    return (nvd) => ({ ...joinFeeds(nvd, read), asOf, missingSources: missing });
  } finally {
    tables.close();
  }
}

async function* nvdRecords(
  home: string,
  { base, nvdFiles }: FeedInput,
  observer: Observer,
): AsyncGenerator<CveRecord> {
  const sizes = nvdFiles.map(({ path }) => fs.statSync(path).size);
  const total = sizes.reduce((sum, size) => sum + size, (base?.count ?? 0) * PACKED_RECORD_BYTES);
  let done = 0;
  const previous = base && new Generation(home, base);
  try {
    const replaced = new Set(nvdFiles.map(({ name }) => name));
    for (const record of previous?.all() ?? []) {
      observer.onRead((done += PACKED_RECORD_BYTES) / total);
      if (!replaced.has(nvdFileYear(record.id))) {
        yield nvdPart(record);
      }
    }
  } finally {
    previous?.close();
  }
  for (const [index, file] of nvdFiles.entries()) {
    yield* readNvdFile(file, observer.onProblem, (bytes) => observer.onRead((done + bytes) / total));
    done += sizes[index] ?? 0;
  }
}

/** A joined record without what the other feeds added, as they may have withdrawn it since. */
function nvdPart(record: CveRecord): CveRecord {
  const { id, state, description, cvss, references, cwes, publishedAt, updatedAt, platforms, replacedBy } =
    record;
  return { id, state, description, cvss, references, cwes, publishedAt, updatedAt, platforms, replacedBy };
}
