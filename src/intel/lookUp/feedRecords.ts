import type { CveRecord } from '../../core/records';
import { type SourceName, affectsVerdict } from '../../core/sources';
import { cveList } from '../../sources/feeds/cveList';
import { cwe } from '../../sources/feeds/cwe';
import { epss } from '../../sources/feeds/epss';
import { exploitDb } from '../../sources/feeds/exploitDb';
import type { IdFeed } from '../../sources/feeds/feed';
import { joinFeeds, stateIn } from '../../sources/feeds/join';
import { kev } from '../../sources/feeds/kev';
import { metasploit } from '../../sources/feeds/metasploit';
import { nvd } from '../../sources/feeds/nvd';
import { osv } from '../../sources/feeds/osv';
import { pocInGithub } from '../../sources/feeds/pocInGithub';
import type { Cache } from '../../store/cache';
import type { Copy } from '../../store/copy/copy';
import { IdSupply } from './idSupply';
import type { Reading } from './reading';
import type { Supply } from './supply';
import { type TableServices, TableSupply } from './tableSupply';

export type FeedSupplies = ReturnType<typeof createFeedSupplies>;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the list is its own type
export function createFeedSupplies(services: TableServices, cache: Cache) {
  const byId = <T>(feed: IdFeed<T>): IdSupply<T> =>
    new IdSupply(
      { ...feed, namespace: feed.name, fetch: (question) => feed.fetch(services.feeds, question) },
      cache,
      services.signal,
    );
  return {
    cveList: byId(cveList),
    nvd: byId(nvd),
    epss: byId(epss),
    pocInGithub: byId(pocInGithub),
    osv: byId(osv),
    kev: new TableSupply(kev, services),
    metasploit: new TableSupply(metasploit, services),
    exploitDb: new TableSupply(exploitDb, services),
    cwe: new TableSupply(cwe, services),
  };
}

/** Joins the record of `id` from what is stored: the offline copy, and whatever the feeds have said since. */
export function readFeedRecord(id: string, reading: Reading, supplies: FeedSupplies, copy: Copy): CveRecord {
  const base = copy.get(id);
  const copyInfo = base && copy.info();
  // A sync of the feeds leaves out PoC-in-GitHub, which has a file for each CVE.
  const notInCopy = [...(base?.cve_lens?.missing ?? []), copyInfo?.source === 'feeds' && 'poc-in-github'];
  const missing = new Set<SourceName>();
  const times: number[] = [];

  const use = <T>(supply: Supply<T>, key = id): T | null | undefined => {
    const { value, time } = reading.use(
      supply,
      key,
      notInCopy.includes(supply.name) ? undefined : copyInfo?.asOf,
    );
    const decidesVerdict = affectsVerdict(supply.name);
    if (time === undefined && (decidesVerdict || reading.wants(supply.name))) {
      missing.add(supply.name);
    } else if (time !== undefined && decidesVerdict) {
      times.push(value === undefined ? Date.parse(base?.cve_lens?.as_of ?? '') || time : time);
    }
    return value;
  };

  const parts = { base, cveList: use(supplies.cveList), epss: use(supplies.epss), kev: use(supplies.kev) };
  const { cveList: listed, epss: score } = parts;
  const isPublished = stateIn(parts) === 'published';
  // NVD's rate limit is too tight to stand in for a CVE List that has not answered.
  const lacksCvss = listed === undefined ? base && !base.cvss?.length : !listed?.cvss?.length;
  const record = joinFeeds(id, {
    ...parts,
    nvd: isPublished && lacksCvss ? use(supplies.nvd) : undefined,
    modules: use(supplies.metasploit),
    archive: use(supplies.exploitDb),
    repos: isPublished ? use(supplies.pocInGithub) : undefined,
    cweNamed: (cweId) => use(supplies.cwe, cweId),
  });

  // A score fetched today may have been computed long ago, as it is behind a mirror.
  const oldest = Math.min(...times, score ? Date.parse(score.date) : Infinity);
  const asOf = Number.isFinite(oldest) ? new Date(oldest).toISOString() : null;
  return { ...record, cve_lens: { ...record.cve_lens, as_of: asOf, missing: [...missing] } };
}
