import { findingsCsv } from '../reports/write/csv';
import { findingsMarkdown } from '../reports/write/markdown';
import type { Pipeline } from './pipeline';
import { buildReport, type ReportOptions } from './report';

export type FindingsExportFormat = 'markdown' | 'csv';

/** The text that `check --format` prints. */
export async function exportFindings(
  pipeline: Pipeline,
  format: FindingsExportFormat,
  options: ReportOptions,
): Promise<string> {
  return format === 'csv'
    ? findingsCsv(await buildReport(pipeline, options))
    : findingsMarkdown(
        await buildReport(pipeline, { ...options, plan: { level: 'likely', floor: 'likely' } }),
      );
}
