import * as vscode from 'vscode';
import { EXPORT_FORMATS, type RecordExportFormat } from '../../cve/export';
import { inPieces } from '../../base/pieces';
import type { CveRecord } from '../../model/records';
import { count } from '../../model/wording';
import { searchScope, streamCves } from '../../cve/search';
import { chooseIntel } from '../../service/local/source';
import { toAbortSignal } from '../cancellation';
import type { CveData } from '../cveData';
import { announceExport, askExport, saveExport } from '../exportFile';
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

  await saveExport(target, inPieces(records, row, { start: format.header }));
  return amount;
}
