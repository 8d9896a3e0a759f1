import * as v from 'valibot';
import type { Ecosystem } from '../../core/findings';
import type { Problem } from '../../core/problems';
import { dayOf } from '../../core/time';
import { count, formatNumber } from '../../core/wording';
import { usableFixes } from '../../project/dependencies/fixes';
import { nameKey } from '../../project/dependencies/names';
import { type OsvDetails, osvDetails, osvMatches, packageQuery } from '../../sources/feeds/osvQuery';
import type { Engine } from '../engine';
import { Asker } from './asker';
import type { PackageList } from './packages';

/** One OSV record on one package. Records of one flaw from several databases are not merged yet. */
export interface OsvFinding {
  readonly id: string;
  readonly aliases: readonly string[];
  readonly ecosystem: Ecosystem;
  readonly name: string;
  readonly version: string;
  readonly fixedVersions: readonly string[];
  readonly severity: string | null;
  readonly title: string | null;
  readonly description: string | null;
  readonly url: string;
  readonly file: string;
  readonly line: number;
}

export interface OsvCheck {
  readonly findings: OsvFinding[];
  readonly problems: Problem[];
  /** The files for which OSV has answered, in whole or in part. */
  readonly checked: string[];
}

export interface CheckOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (message: string) => void;
}

const BatchSchema = v.pipe(v.string(), v.parseJson(), v.array(v.tuple([v.string(), v.string(), v.number()])));

/** Asks OSV about the packages of manifests and lockfiles. A failure is a problem in the result. */
export async function checkDependencies(
  engine: Engine,
  files: readonly string[],
  { signal, onProgress }: CheckOptions = {},
): Promise<OsvCheck> {
  const { lists, problems } = await engine.workers.run('listPackages', files, { signal });
  const stop = AbortSignal.any(signal ? [signal, engine.signal] : [engine.signal]);
  const total = lists.reduce((sum, { size }) => sum + size, 0);
  const check: OsvCheck = { findings: [], problems, checked: [] };
  let done = 0;
  for (const list of lists) {
    const matches = new Asker(engine, osvMatches, 'osv-matches', stop);
    const details = new Asker(engine, osvDetails, 'osv-details', stop);
    for (const batch of list.batches) {
      onProgress?.(`Asking OSV: ${formatNumber(done)} of ${count(total, 'package')}`);
      const packages = v.parse(BatchSchema, batch).map(([name, version, line]) => ({
        place: { name, version, line, file: list.file, ecosystem: list.ecosystem },
        query: queryFor(list.ecosystem, name, version),
      }));
      const ids = await matches.ask(packages.map(({ query }) => query));
      const advisories = await details.ask([...ids.values()].flat());
      for (const { place, query } of packages) {
        for (const id of ids.get(query)?.filter((id) => !advisories.get(id)?.withdrawn) ?? []) {
          check.findings.push(findingOf(id, advisories.get(id), place));
        }
      }
      done += packages.length;
    }
    problems.push(...shortfalls(list, matches, details));
    if (list.size === 0 || matches.answered > 0) {
      check.checked.push(list.file);
    }
  }
  return check;
}

function queryFor(ecosystem: Ecosystem, name: string, version: string): string {
  return packageQuery(
    ecosystem,
    ecosystem === 'PyPI' ? nameKey(ecosystem, name) : name,
    ecosystem === 'Go' ? version.replace(/^v/, '') : version,
  );
}

type Place = Pick<OsvFinding, 'ecosystem' | 'name' | 'version' | 'file' | 'line'>;

function findingOf(id: string, details: OsvDetails | undefined, place: Place): OsvFinding {
  const { ecosystem, name, version } = place;
  const fixes = (details?.fixes ?? [])
    .filter((fix) => fix.ecosystem === ecosystem && nameKey(ecosystem, fix.name) === nameKey(ecosystem, name))
    .flatMap(({ versions }) => versions);
  return {
    ...place,
    id,
    aliases: details?.aliases ?? [],
    fixedVersions: usableFixes(ecosystem, version, [...new Set(fixes)]),
    severity: details?.severity ?? null,
    title: details?.title ?? null,
    description: details?.description ?? null,
    url: `https://osv.dev/vulnerability/${encodeURIComponent(id)}`,
  };
}

function shortfalls({ file }: PackageList, matches: Asker<string[]>, details: Asker<OsvDetails>): Problem[] {
  const problems: Problem[] = [];
  if (matches.missing > 0) {
    const message = `${count(matches.missing, 'package was', 'packages were')} not checked. ${matches.failure}`;
    problems.push({ file, message, code: 'untyped', severity: 'error' });
  }
  if (details.missing > 0) {
    const message = `The CVEs and fixes of ${count(details.missing, 'advisory', 'advisories')} are unknown. ${details.failure}`;
    problems.push({ file, message, code: 'untyped', severity: 'error' });
  }
  if (matches.oldest !== undefined) {
    const message = `OSV's answer of ${dayOf(matches.oldest)} is shown. ${matches.failure}`;
    problems.push({ file, message, code: 'untyped', severity: 'note' });
  }
  return problems;
}
