import fs from 'node:fs';
import { isKind, errorMessage } from '../../../base/errors';
import type { Log } from '../../../base/log';
import type { CveRecord } from '../../../model/records';
import { Generation } from './generation';
import { cleanUpIfIdle } from './lock';
import { type CopyManifest, readCopyManifest } from './manifest';
import { manifestFile } from './paths';

export interface CopyInfo {
  /** When its data was current, in milliseconds. */
  readonly asOf: number;
  /** When it was last downloaded, imported or found to be up to date. */
  readonly syncedAt: number;
  /** Set if the service that it came from had old data itself: when that was last confirmed. */
  readonly staleSince?: number;
  /** `feeds`, `file`, or the base URL of the service that it came from. */
  readonly source: string;
  readonly count: number;
  readonly bytes: number;
  /** The feeds that its records were made without. */
  readonly missing: readonly string[];
}

/** When the copy's source last confirmed its data. An imported file has only the data's own date. */
export function copyConfirmedAt({ source, asOf, syncedAt, staleSince }: CopyInfo): number {
  return source === 'file' || source === 'feeds' ? asOf : (staleSince ?? syncedAt);
}

/** Reads the offline copy of all CVEs, whichever generation is current. A damaged one counts as none. */
export class Copy {
  private generation: Generation | undefined;
  /** Tells the manifest that was last read from any other. */
  private stamp: string | undefined;

  constructor(
    private readonly home: string,
    private readonly log: Log,
  ) {}

  /** Undefined when there is no copy. Cheap: it is called for every look-up. */
  info(): (CopyInfo & CopyManifest) | undefined {
    return this.current()?.manifest;
  }

  /** The record as it was imported. */
  get(id: string): CveRecord | undefined {
    try {
      return this.current()?.get(id);
    } catch (error) {
      this.giveUp(error);
      return undefined;
    }
  }

  /** A reader that no sync can take away, for work of many steps. The caller closes it. */
  open(): Generation | undefined {
    try {
      return this.current() && this.openNewest();
    } catch (error) {
      this.giveUp(error);
      return undefined;
    }
  }

  /** The next use opens it again. */
  close(): void {
    this.generation?.close();
    this.generation = undefined;
    this.stamp = undefined;
  }

  private current(): Generation | undefined {
    const stamp = this.readStamp();
    if (stamp !== this.stamp) {
      this.close();
      this.stamp = stamp;
      try {
        this.generation = this.openNewest();
      } catch (error) {
        this.giveUp(error);
      }
      cleanUpIfIdle(this.home).catch((error: unknown) => this.log.debug(errorMessage(error)));
    }
    return this.generation;
  }

  private readStamp(): string {
    try {
      const stats = fs.statSync(manifestFile(this.home), { throwIfNoEntry: false });
      return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : '';
    } catch {
      return '';
    }
  }

  private openNewest(): Generation | undefined {
    const stamp = this.readStamp();
    try {
      const manifest = stamp && readCopyManifest(this.home);
      return manifest ? new Generation(this.home, manifest) : undefined;
    } catch (error) {
      // A sync may have removed the generation since the manifest was read.
      if (this.readStamp() === stamp) {
        throw error;
      }
      return this.openNewest();
    }
  }

  private giveUp(error: unknown): void {
    if (!isKind(error, 'storage')) {
      throw error;
    }
    this.generation?.close();
    this.generation = undefined;
    this.log.warn(error.message);
  }
}
