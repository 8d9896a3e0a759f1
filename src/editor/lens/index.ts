import { throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import { isFetchFailure } from '../../model/answer';
import { isCancellation, errorMessage } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import { SECOND } from '../../base/time';
import { formatNumber } from '../../model/wording';
import { toAbortSignal } from '../cancellation';
import { command } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceImpacts } from '../impact/workspaceImpacts';
import { isCodeLensEnabled, isOffline, type ScoringSettings } from '../settings';
import { findIdLines, type IdLines, MAX_ID_LINES } from './idLines';
import { lensCommand } from './lensCommand';

/** A minified report is one line, and merely opening it should not start thousands of requests. */
const MAX_IDS_ON_A_LINE = 500;
const TIMEOUT_MS = 15 * SECOND;

/** A source that failed is paused for a while, so most of these retries send no request. */
const RETRY_MS = 10 * SECOND;

class IdLens extends vscode.CodeLens {
  constructor(
    line: number,
    readonly ids: ReadonlySet<string>,
  ) {
    super(new vscode.Range(line, 0, line, 0));
  }
}

/** Finding the lenses needs no request. VS Code resolves only those on the screen, and the engine batches them. */
export class IdLensProvider implements vscode.CodeLensProvider<IdLens> {
  readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changeEmitter.event;
  private readonly scans = new WeakMap<vscode.TextDocument, { version: number; lines: IdLines }>();
  private readonly shownIds = new Set<string>();
  private readonly retryLater = throttle(() => this.redraw(), RETRY_MS, { edges: ['trailing'] });

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly impacts: WorkspaceImpacts,
  ) {}

  async provideCodeLenses(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<IdLens[]> {
    if (!isCodeLensEnabled(document)) {
      return [];
    }
    const { version } = document;
    const scan = this.scans.get(document);
    const lines = scan?.version === version ? scan.lines : await findIdLines(document, token);
    if (!lines) {
      throw new vscode.CancellationError();
    }
    this.scans.set(document, { version, lines });
    return [...lines].map(([line, ids], index) => {
      const refusal =
        index === MAX_ID_LINES
          ? `CVE lenses stop here, at the limit of ${formatNumber(MAX_ID_LINES)} lines with ids. Hovers still work.`
          : ids.size > MAX_IDS_ON_A_LINE &&
            `${formatNumber(ids.size)} ids on this line, more than the limit of ${MAX_IDS_ON_A_LINE} for a lens. Hovers still work.`;
      return Object.assign(new IdLens(line, ids), refusal && { command: { title: refusal, command: '' } });
    });
  }

  async resolveCodeLens(lens: IdLens, token: vscode.CancellationToken): Promise<IdLens> {
    try {
      const engine = await this.cveData.engine();
      const signal = toAbortSignal(token);
      lens.ids.forEach((id) => this.impacts.allow(id));
      const answers = await engine.lookUp(lens.ids, {
        depth: 'quick',
        priority: 'visible',
        timeoutMs: TIMEOUT_MS,
        signal,
      });
      for (const { id, records } of answers.values()) {
        [id, ...records.map((each) => each.id)].forEach((each) => this.shownIds.add(each));
      }
      lens.command = lensCommand([...answers.values()], this.settings.scoring, this.cveData.isSample, (id) =>
        this.impacts.last(id),
      );
      if (!isOffline() && [...answers.values()].some(({ problems }) => problems.some(isFetchFailure))) {
        this.retryLater();
      }
    } catch (error) {
      // Scrolling cancels a request, and the editor asks again only for a lens that has no command.
      if (token.isCancellationRequested) {
        return lens;
      }
      const title = isCancellation(error) ? 'Checking…' : plainLabel(`Unknown: ${errorMessage(error)}`);
      lens.command = command(title, 'cveLens.showLog');
    }
    return lens;
  }

  /** @param updatedIds Without it, every lens may have changed. */
  redraw(updatedIds?: ReadonlySet<string>): void {
    if (!updatedIds || [...updatedIds].some((id) => this.shownIds.has(id))) {
      this.shownIds.clear();
      this.changeEmitter.fire();
    }
  }

  dispose(): void {
    this.retryLater.cancel();
    this.changeEmitter.dispose();
  }
}

export function registerLenses(
  cveData: CveData,
  settings: ScoringSettings,
  impacts: WorkspaceImpacts,
): vscode.Disposable {
  const provider = new IdLensProvider(cveData, settings, impacts);
  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider('*', provider),
    cveData.onDidUpdate((ids) => provider.redraw(ids)),
    impacts.onDidChange(() => provider.redraw()),
    cveData.onDidChangeSource(() => provider.redraw()),
    cveData.onDidRefresh(() => provider.redraw()),
    settings.onDidChange(() => provider.redraw()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('cveLens.codeLens')) {
        provider.redraw();
      }
    }),
    provider,
  );
}
