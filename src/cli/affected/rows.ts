import { csvLine } from '../../base/csv';
import type { Introduction } from '../../impact/blame';
import { describeImpact } from '../../impact/wording';
import type { Impact, ImpactStatus, ProjectPackage } from '../../model/impact';
import { joinParts } from '../../model/wording';
import { markdownTable } from '../../reports/write/markdownText';
import { displayPath, printJson, printTable, write } from '../output';
import { describeCodeUsage, toUsageMembers } from '../../model/codeUsage';

/** One id in one of the paths: a package that it names there, or else only the answer. */
export interface ImpactRow {
  readonly impact: Impact;
  /** Absolute. Null for the findings of a service that are in none of the paths. */
  readonly place: string | null;
  readonly used?: ProjectPackage;
  /** Only with `--blame`. */
  readonly since?: Introduction | null;
}

export type RowFormat = 'table' | 'json' | 'markdown' | 'csv';

const STATUS_LABELS: Record<ImpactStatus, string> = {
  affected: 'Affected',
  'not-affected': 'Not affected',
  'not-used': 'Not used',
  unknown: 'Unknown',
};

export function describeIntroduction({ commit, date }: Introduction): string {
  return `${date} (${commit.slice(0, 8)})`;
}

function projectFolder({ place, used }: ImpactRow): string | null {
  const folder = used?.project ?? place;
  return folder === null ? null : displayPath(folder) || '.';
}

const COLUMNS: Record<string, (row: ImpactRow) => string | false | null | undefined> = {
  Project: (row) => projectFolder(row) ?? row.used?.asset,
  Id: ({ impact }) => impact.id,
  Status: ({ impact, used }) => STATUS_LABELS[used?.status ?? impact.status],
  Package: ({ used }) => used?.name,
  Version: ({ used }) => used?.version,
  'Fixed in': ({ used }) => used?.fixedVersion,
  Path: ({ used }) => used?.path.join(' > '),
  Scope: ({ used }) => (used?.dev ? 'development' : used?.dev === false && 'production'),
  Usage: ({ used }) => used?.codeUsage && describeCodeUsage(used.codeUsage, displayPath),
  Since: ({ since }) => since && describeIntroduction(since),
  Note: ({ impact, used }) =>
    joinParts(
      used?.isSuppressed && 'suppressed',
      impact.status === 'unknown' && describeImpact(impact, displayPath),
    ),
};

export async function printImpactRows(rows: readonly ImpactRow[], format: RowFormat): Promise<void> {
  if (format === 'json') {
    for (const row of rows) {
      await printJson(toJsonRow(row));
    }
    return;
  }
  // A spreadsheet's columns must not move.
  const columns = Object.entries(COLUMNS).filter(([, cell]) => format === 'csv' || rows.some(cell));
  const header = columns.map(([title]) => title);
  const cells = rows.map((row) => columns.map(([, cell]) => cell(row) || ''));
  if (format === 'table') {
    await printTable(
      header.map((title) => title.toUpperCase()),
      cells,
    );
  } else if (format === 'markdown') {
    await write(rows.length > 0 ? markdownTable(header, cells) : '');
  } else {
    await write(
      [header.map((title) => title.toLowerCase().replace(' ', '_')), ...cells].map(csvLine).join(''),
    );
  }
}

function toJsonRow(row: ImpactRow): object {
  const { impact, used, since } = row;
  return {
    id: impact.id,
    status: used?.status ?? impact.status,
    ecosystem: used?.ecosystem ?? null,
    name: used?.name ?? null,
    version: used?.version ?? null,
    file: used?.file ? displayPath(used.file) : null,
    line: used?.line ?? null,
    fixed_version: used?.fixedVersion ?? null,
    project: projectFolder(row),
    path: used?.path ?? [],
    dev: used?.dev ?? null,
    ...toUsageMembers(used?.codeUsage, displayPath),
    since,
  };
}
