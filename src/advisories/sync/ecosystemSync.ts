import fs from 'node:fs';
import path from 'node:path';
import { chunk } from 'es-toolkit';
import { isKind, LensError } from '../../base/errors';
import type { EcosystemName } from '../../model/findings';
import { MIB } from '../../base/sizes';
import { count } from '../../model/wording';
import type { ManifestEntry } from '../database/manifest';
import { advisoriesFolder } from '../database/paths';
import { newDatabaseName } from '../database/replace';
import { saveDownload } from '../../platform/http/download';
import type { DatabaseBuildRequest } from './build';
import type { JobRunner } from '../../platform/threads/workers';
import type { FeedClient } from '../../platform/http/feedClient';
import type { Log } from '../../base/log';
import type { advisoryJobs } from './jobs';
import { findEcosystem } from '../../ecosystems';

export interface AdvisorySyncServices {
  readonly home: string;
  readonly log: Log;
  readonly feeds: FeedClient;
  readonly signal: AbortSignal;
  readonly offline: boolean;
  readonly workers: JobRunner<typeof advisoryJobs>;
}

const OSV_BUCKET = 'https://osv-vulnerabilities.storage.googleapis.com';
const DOWNLOAD_SHARE = 0.6;
const RECORDS_AT_ONCE = 4;
const MAX_FILE_BYTES = { zip: 4096 * MIB, list: 128 * MIB, record: 16 * MIB };

/** Makes one ecosystem's new database file in the drafts folder. */
export class EcosystemSync {
  private readonly name = newDatabaseName();
  private readonly startedAt = Date.now();

  /** @param report Gets a message, and the share that is done, from 0 to 1. */
  constructor(
    private readonly services: AdvisorySyncServices,
    private readonly ecosystem: EcosystemName,
    private readonly drafts: string,
    private readonly signal: AbortSignal,
    private readonly report: (message: string, share: number) => void,
  ) {}

  /** A copied file's own date says little, so the newest advisory in it dates the database. */
  async import(zip: string): Promise<ManifestEntry> {
    const { newest, ...entry } = await this.build(path.resolve(zip), zip, 0);
    const asOf = Math.min(newest ?? Infinity, fs.statSync(zip).mtime.getTime(), this.startedAt);
    return { ...entry, asOf, isImported: true, hasAffectedCode: true };
  }

  async download(current: ManifestEntry | undefined): Promise<ManifestEntry> {
    // An update replaces only the records that have changed.
    const lacksCode = findEcosystem(this.ecosystem)?.advisoriesNameCode === true && !current?.hasAffectedCode;
    const { file, bytes, count } =
      (current && !lacksCode ? await this.update(current) : undefined) ?? (await this.downloadAll());
    return {
      file,
      bytes,
      count,
      asOf: this.startedAt,
      isImported: false,
      hasAffectedCode: current?.hasAffectedCode ?? (lacksCode || !current),
    };
  }

  private async downloadAll(): Promise<Omit<ManifestEntry, 'asOf'>> {
    const zip = await this.fetch('all.zip', MAX_FILE_BYTES.zip, (bytes, total) =>
      this.report(
        `Downloading ${this.ecosystem} advisories (${Math.floor(bytes / 1e6)} MB)`,
        total ? (DOWNLOAD_SHARE * bytes) / total : 0,
      ),
    );
    const built = await this.build(zip, `OSV's zip file for ${this.ecosystem}`, DOWNLOAD_SHARE);
    await fs.promises.rm(zip);
    return built;
  }

  /** Undefined if the whole zip file is needed. */
  private async update(current: ManifestEntry): Promise<Omit<ManifestEntry, 'asOf'> | undefined> {
    const { ecosystem, services } = this;
    try {
      this.report(`Looking for changed ${ecosystem} advisories`, 0);
      const listFile = await this.fetch('modified_id.csv', MAX_FILE_BYTES.list);
      const ids = await services.workers.run('findAdvisoryChanges', {
        home: services.home,
        ecosystem,
        listFile,
      });
      if (!ids?.length) {
        return ids && current;
      }
      const files = await this.fetchRecords(ids);
      await fs.promises.copyFile(path.join(advisoriesFolder(services.home), current.file), this.draft);
      return await this.build(files, `OSV's update for ${ecosystem}`, DOWNLOAD_SHARE);
    } catch (error) {
      // A damaged database, or a mirror that has only the zip files.
      if (!isKind(error, 'storage', 'not-found', 'not-this-api', 'bad-input')) {
        throw error;
      }
      services.log.info(`Downloading all ${ecosystem} advisories again. ${error.message}`);
      await fs.promises.rm(this.draft, { force: true });
      return undefined;
    }
  }

  private async fetchRecords(ids: readonly string[]): Promise<string[]> {
    const message = `Downloading ${count(ids.length, 'changed advisory', 'changed advisories')} for ${this.ecosystem}`;
    const files: string[] = [];
    for (const batch of chunk(ids, RECORDS_AT_ONCE)) {
      this.report(message, (DOWNLOAD_SHARE * files.length) / ids.length);
      files.push(...(await Promise.all(batch.map((id) => this.fetch(`${id}.json`, MAX_FILE_BYTES.record)))));
    }
    return files;
  }

  /** Saves one of OSV's files among the drafts, and gives its path. */
  private async fetch(
    name: string,
    limit: number,
    onBytes?: (bytes: number, total: number) => void,
  ): Promise<string> {
    const { ecosystem, signal } = this;
    const file = path.join(this.drafts, encodeURIComponent(`${ecosystem}-${name}`));
    const url = `${OSV_BUCKET}/${encodeURIComponent(ecosystem)}/${encodeURIComponent(name)}`;
    const request = { feed: 'osv', url, signal, expect: [404] } as const;
    const exists = await this.services.feeds.request(request, async (reply) => {
      if (reply.status === 404) {
        reply.discard();
        return false;
      }
      const total = Number(reply.headers.get('content-length'));
      let bytes = 0;
      await saveDownload(reply.name, reply.chunks(limit), file, (size) => onBytes?.((bytes += size), total));
      return true;
    });
    if (!exists) {
      throw new LensError(
        'not-found',
        `OSV has no ${name} for ${ecosystem} (HTTP 404). Check the feed mirror and the proxy.`,
      );
    }
    return file;
  }

  private async build(
    input: DatabaseBuildRequest['input'],
    label: string,
    shareDone: number,
  ): Promise<Omit<ManifestEntry, 'asOf'> & { newest: number | null }> {
    const { ecosystem, signal } = this;
    const stop = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    signal.throwIfAborted();
    signal.addEventListener('abort', () => Atomics.store(stop, 0, 1));
    const totals = await this.services.workers.run(
      'buildAdvisories',
      { ecosystem, file: this.draft, input, label, stop },
      {
        onEvent: (share) =>
          this.report(`Importing ${ecosystem} advisories`, shareDone + share * (1 - shareDone)),
      },
    );
    return { ...totals, file: this.name, bytes: fs.statSync(this.draft).size };
  }

  private get draft(): string {
    return path.join(this.drafts, this.name);
  }
}
