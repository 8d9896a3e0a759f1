import type { OsvAdvisory } from '../../model/advisory';
import { isKind } from '../../base/errors';
import type { Log } from '../../base/log';
import { AdvisoryDatabase } from './database';
import { readAdvisoryManifest } from './manifest';
import { advisoriesRevision } from './paths';

export interface FoundInDatabase {
  readonly ecosystem: string;
  readonly asOf: number;
  /** Withdrawn ones too. */
  readonly advisories: readonly OsvAdvisory[];
}

/** Finds ids in the databases of all ecosystems. They open on first use, and again after a download. */
export class AdvisoryDatabases {
  private readonly databases = new Map<string, AdvisoryDatabase>();
  private revision: number | undefined;

  constructor(
    private readonly home: string,
    private readonly log: Log,
  ) {}

  /** The advisories with this id or alias, in each database that can be read. */
  withId(id: string): FoundInDatabase[] {
    this.openCurrent();
    return [...this.databases].flatMap(([ecosystem, database]) => {
      const advisories = this.unlessDamaged(() => database.withId(id));
      return advisories ? [{ ecosystem, asOf: database.asOf, advisories }] : [];
    });
  }

  close(): void {
    this.databases.forEach((database) => database.close());
    this.databases.clear();
    this.revision = undefined;
  }

  private openCurrent(): void {
    const revision = advisoriesRevision(this.home);
    if (revision === this.revision) {
      return;
    }
    this.close();
    this.revision = revision;
    for (const ecosystem of this.unlessDamaged(() => readAdvisoryManifest(this.home))?.keys() ?? []) {
      const database = this.unlessDamaged(() => AdvisoryDatabase.open(this.home, ecosystem));
      if (database) {
        this.databases.set(ecosystem, database);
      }
    }
  }

  private unlessDamaged<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!isKind(error, 'storage')) {
        throw error;
      }
      this.log.debug(error.message);
      return undefined;
    }
  }
}
