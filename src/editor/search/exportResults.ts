import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { errorCode } from '../../base/errors';
import { EXPORT_FORMATS, type RecordExportFormat } from '../../cve/export';
import { inPieces } from '../../base/pieces';
import type { CveRecord } from '../../model/records';
import { count } from '../../model/wording';
import { searchScope, streamCves } from '../../cve/search';
import { chooseIntel } from '../../service/local/source';
import { toAbortSignal } from '../cancellation';
import type { CveData } from '../cveData';
import { announceExport, askExport, notWritten } from '../exportFile';
import type { ScoringSettings } from '../settings';

/** The text of a query, or the id of one that the service shares. */
type Exported = string | { readonly sharedId: string };

/** Writes every match of a query, not only those that were shown, to a file that the user names. */
export async function exportResults(
  cveData: CveData,
  settings: ScoringSettings,
  query: Exported,
): Promise<void> {
  const choice = await askExport(EXPORT_FORMATS, 'Export All Results', 'cves');
  if (!choice) {
    return;
  }
  const { format, target } = choice;
  const amount = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Exporting CVEs', cancellable: true },
    (_progress, token) => write(cveData, settings, query, format, target, toAbortSignal(token)),
  );
  const kind =
    typeof query === 'string' && searchScope(await cveData.engine()) === 'cache' ? 'cached CVE' : 'CVE';
  announceExport(count(amount, kind), target);
}

async function write(
  cveData: CveData,
  settings: ScoringSettings,
  query: Exported,
  format: RecordExportFormat,
  target: vscode.Uri,
  signal: AbortSignal,
): Promise<number> {
  const { scoring } = settings;
  const engine = await cveData.engine();
  const model = scoring.model === 'auto' ? undefined : scoring.model;
  const records =
    typeof query === 'string'
      ? streamCves(engine, query, scoring, { order: 'verdict', signal })
      : chooseIntel(engine).runSavedQuery(query.sharedId, { model, signal });
  let amount = 0;
  const row = (record: CveRecord): string => {
    amount++;
    return format.row(record, scoring);
  };

  // A draft leaves the target as it was after a cancel, and lets it be on any of the editor's file systems.
  const folder = await mkdtemp(path.join(os.tmpdir(), 'cve-lens-'));
  const draft = path.join(folder, 'export');
  try {
    await writeFile(draft, inPieces(records, row, { start: format.header }), { signal });
    await vscode.workspace.fs.copy(vscode.Uri.file(draft), target, { overwrite: true });
    return amount;
  } catch (error) {
    throw errorCode(error) && !signal.aborted ? notWritten(error) : error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
