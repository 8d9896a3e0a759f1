import { BYTE_ORDER_MARK, type Cell, csvLine } from '../base/csv';
import { escapeMarkdown } from '../base/escape';
import type { Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import { toDay } from '../base/time';
import { assess } from '../model/verdict';
import { formatCvss, formatScore, opening, verdictText } from '../model/wording';
import { recordLine } from '../wire/records';

/** A file is its header, then a row for each record. Both end in their line break. */
export interface RecordExportFormat {
  readonly label: string;
  readonly description: string;
  readonly extension: string;
  readonly header: string;
  row(record: CveRecord, scoring: Scoring): string;
}

const CSV_COLUMNS = [
  'id',
  'verdict',
  'score',
  'percentile',
  'model',
  'cvss',
  'published',
  'known_exploited',
  'cwes',
  'vendors',
  'products',
  'description',
] as const;

function csvRow(record: CveRecord, scoring: Scoring): string {
  const assessment = assess(record, scoring);
  const list = (values: Cell[] = []): string => [...new Set(values.filter(Boolean))].join(', ');
  const cells: Record<(typeof CSV_COLUMNS)[number], Cell> = {
    id: record.id,
    verdict: verdictText(assessment),
    score: assessment.score?.score,
    percentile: assessment.score?.percentile,
    model: assessment.score?.model,
    cvss: assessment.cvss?.score,
    published: toDay(record.publishedAt),
    known_exploited: toDay(record.knownExploitedAt),
    cwes: list(record.cwes?.map(({ id }) => id)),
    vendors: list(record.platforms?.map(({ vendor }) => vendor)),
    products: list(record.platforms?.map(({ product }) => product)),
    description: record.description,
  };
  return csvLine(CSV_COLUMNS.map((column) => cells[column]));
}

/** The id, verdict, score and CVSS: the first columns in Markdown and in a terminal. */
export function ratingCells(record: CveRecord, scoring: Scoring): string[] {
  const assessment = assess(record, scoring);
  return [record.id, verdictText(assessment), formatScore(assessment.score), formatCvss(assessment.cvss)];
}

function markdownRow(record: CveRecord, scoring: Scoring): string {
  const cells = [
    ...ratingCells(record, scoring),
    toDay(record.publishedAt) ?? '',
    opening(record.description ?? ''),
  ];
  return `| ${cells.map(escapeMarkdown).join(' | ')} |\n`;
}

export const EXPORT_FORMATS: readonly RecordExportFormat[] = [
  {
    label: 'CSV',
    description: 'for spreadsheets',
    extension: 'csv',
    header: BYTE_ORDER_MARK + csvLine(CSV_COLUMNS),
    row: csvRow,
  },
  {
    label: 'JSON Lines',
    description: 'full records, one per line',
    extension: 'jsonl',
    header: '',
    row: recordLine,
  },
  {
    label: 'Markdown',
    description: 'a table for tickets and reports',
    extension: 'md',
    header: '| CVE | Verdict | Score | CVSS | Published | Description |\n|---|---|---|---|---|---|\n',
    row: markdownRow,
  },
];
