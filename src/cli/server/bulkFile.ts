import { createWriteStream } from 'node:fs';
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { LRUCache } from 'lru-cache';
import { LensError, errorMessage } from '../../base/errors';
import type { CallOptions, Intel } from '../../model/intel';
import type { Problem } from '../../model/problems';
import { HOUR, MINUTE } from '../../base/time';
import { newSecret } from './access';
import type { Copy } from '../../cve/copy/store/copy';
import type { CveEvents } from '../../cve/lookUp/idLookUp';

export const BULK_FILE_NAME = 'cves.jsonl.gz';

const LINK_TTL_MS = 5 * MINUTE;
const MAX_LINKS = 10_000;
const MAX_AGE_MS = HOUR;

interface Built {
  readonly folder: string;
  readonly edition: string;
  readonly finishedAt: number;
  readonly notices: readonly Problem[];
}

/** Writes the file of all CVEs when it is asked for, and hands out short-lived keys to it. */
export class ServedBulkFile {
  private readonly keys = new LRUCache<string, { expiresAt: number }>({ max: MAX_LINKS });
  private readonly lifetime = new AbortController();
  private built: Built | undefined;
  private building: Promise<void> | undefined;
  private failure: LensError | undefined;
  /** A new file is handed out even if the data has moved on, or a busy server would never hand one out. */
  private isUnclaimed = false;
  private updates = 0;

  constructor(
    private readonly source: Intel,
    private readonly engine: { readonly copy: Copy; readonly events: CveEvents },
  ) {
    engine.events.on('update', () => this.updates++);
  }

  /** A key to the current file, or undefined while that is being written. */
  request({ onNotice }: CallOptions): string | undefined {
    const { built, failure } = this;
    if (failure) {
      this.failure = undefined;
      throw failure;
    }
    const isCurrent = built && (this.isUnclaimed || built.edition === this.edition());
    if (!isCurrent || Date.now() - built.finishedAt > MAX_AGE_MS) {
      this.building ??= this.build().finally(() => (this.building = undefined));
      return undefined;
    }
    this.isUnclaimed = false;
    built.notices.forEach((notice) => onNotice?.(notice));
    const key = newSecret();
    this.keys.set(key, { expiresAt: Date.now() + LINK_TTL_MS });
    return key;
  }

  /** Undefined for a key that is unknown or has expired. The caller closes the file. */
  async open(key: string): Promise<FileHandle | undefined> {
    const isValid = Date.now() < (this.keys.get(key)?.expiresAt ?? 0);
    return isValid && this.built ? open(path.join(this.built.folder, BULK_FILE_NAME)) : undefined;
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    await this.building;
    await remove(this.built?.folder);
  }

  /** Changes when the file would. An offline copy changes only by a sync. */
  private edition(): string {
    return JSON.stringify(this.engine.copy.info() ?? this.updates);
  }

  private async build(): Promise<void> {
    const { signal } = this.lifetime;
    const notices: Problem[] = [];
    let unused: string | undefined;
    try {
      const edition = this.edition();
      const folder = (unused = await mkdtemp(path.join(tmpdir(), 'cve-lens-bulk-')));
      const bytes = this.source.allCves({ signal, onNotice: (notice) => notices.push(notice) });
      await pipeline(bytes, createWriteStream(path.join(folder, BULK_FILE_NAME)), { signal });
      unused = this.built?.folder;
      this.built = { folder, edition, finishedAt: Date.now(), notices };
      this.isUnclaimed = true;
    } catch (cause) {
      this.failure = new LensError('storage', `The bulk file could not be written: ${errorMessage(cause)}`);
    }
    await remove(unused);
  }
}

/** Windows may refuse while a download has the file open. It is only a temporary file. */
async function remove(folder: string | undefined): Promise<void> {
  if (folder !== undefined) {
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
