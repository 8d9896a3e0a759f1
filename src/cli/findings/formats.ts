import path from 'node:path';
import { pick } from 'es-toolkit';
import { findingsCsv } from '../../reports/write/csv';
import { findingsMarkdown } from '../../reports/write/markdown';
import { type FindingsReport, listRows } from '../../reports/write/report';
import { hasCheckedAnything } from '../../model/coverage';
import { notChanged, writeFiles } from '../../workspace/writeFiles';
import { displayPath, toJsonLine } from '../output';
import { toJsonRow } from './lists';
import type { OutputFormat, Output } from './options';
import { toSarif } from './sarif';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import { POLICY_FILE_NAME } from '../../model/policy';
import { hasName, KINDS } from '../../suppressions/kinds';
import { resolveLinks } from '../../workspace/paths';

export interface FormatContext {
  /** False when a report or a source is unavailable. */
  readonly isComplete: boolean;
  /** The arguments that a suggested command keeps. */
  readonly scope: readonly string[];
  /** Adds the JSON members that only `check` has. */
  readonly withDetails: boolean;
  readonly omitSuppressed?: boolean;
}

/** The report's text in pieces. Undefined if nothing was checked, as an empty list would read as clean. */
export function formatReport(
  report: FindingsReport,
  format: OutputFormat,
  { isComplete, scope, withDetails, omitSuppressed }: FormatContext,
): string[] | undefined {
  const formats: Record<OutputFormat, () => string[]> = {
    json: () =>
      listRows(report).map(({ finding, suppression }) =>
        toJsonLine({
          ...toJsonRow(finding, withDetails),
          suppression: suppression && pick(suppression, ['reason', 'expires']),
        }),
      ),
    sarif: () => [toJsonLine(toSarif(report, isComplete, scope, omitSuppressed))],
    markdown: () => [findingsMarkdown(report, scope)],
    csv: () => [findingsCsv(report)],
  };
  return hasCheckedAnything(report.list.coverage) || format === 'markdown' ? formats[format]() : undefined;
}

/** Fails if a result would replace a file that the check reads, as when --output is taken for an input. */
export function refuseInputsAsOutputs(outputs: readonly Output[], paths: readonly string[]): void {
  const named = paths.map((given) => resolveLinks(path.resolve(given)));
  for (const { file } of outputs) {
    const real = resolveLinks(path.resolve(file));
    const isProjectFile =
      Boolean(kindOfFile(real)?.ecosystem) || hasName(real, [POLICY_FILE_NAME, ...KINDS.openVex.names]);
    if (named.includes(real) || isProjectFile) {
      throw notChanged(file, 'It is an input of the check. Give --output another name.');
    }
  }
}

/** A file that gets no result is deleted, so that an earlier run's is not taken for this one's. */
export function writeOutputs(
  report: FindingsReport,
  outputs: readonly Output[],
  context: FormatContext,
): Promise<void> {
  const files = outputs.map(({ file, format }) => {
    const text = formatReport(report, format, context)?.join('');
    return { file: path.resolve(file), content: text ?? null };
  });
  return writeFiles(files, displayPath);
}
