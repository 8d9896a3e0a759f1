import { noop, throttle } from 'es-toolkit';
import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import { formatNumber, joinParts, truncate } from '../../model/wording';
import { toAbortSignal } from '../cancellation';
import { command } from '../commands';
import type { CveData } from '../cveData';
import type { WatchList } from '../watch/watchList';
import type { Content, RowPage, Row } from './row';
import { ScoreModel } from './scoreModel';

const PAGE_SIZE = 100;
const MAX_LABEL = 200;
const MAX_TOOLTIP = 2000;

/** The editor delays a redraw for as long as others follow within 200 ms. */
const REDRAW_INTERVAL_MS = 300;

type Node = Row & {
  readonly id: string;
  /** A row stays on the screen for a moment after its source has gone, and must then send none of its ids. */
  readonly sourceSignal: AbortSignal;
};

/** A tree view whose content, with all the code behind it, loads when the view is first shown. */
export class SidebarView<C extends Content = Content>
  implements vscode.TreeDataProvider<Node>, vscode.Disposable
{
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changeEmitter.event;
  readonly tree: vscode.TreeView<Node>;

  private readonly pageSizes = new Map<string, number>();
  private loaded: Promise<C> | undefined;
  private readonly fireChange = throttle(() => this.changeEmitter.fire(), REDRAW_INTERVAL_MS);
  private readonly subscriptions: vscode.Disposable;
  private endProgress: (() => void) | undefined;
  private scoreModel = this.createScoreModel();
  private description: { text?: string | false; model?: string } = {};
  private hasRows = false;
  /** The view was given the focus while it had no row. */
  private wantsFocus = false;

  constructor(
    readonly id: string,
    private readonly cveData: CveData,
    private readonly watchList: WatchList,
    private readonly load: (view: SidebarView) => Promise<C>,
  ) {
    this.tree = vscode.window.createTreeView(id, {
      treeDataProvider: this,
      showCollapseAll: true,
      canSelectMany: id === 'cveLens.findings',
    });
    const keepFocusElsewhere = (): void => void (this.wantsFocus = false);
    this.subscriptions = vscode.Disposable.from(
      this.tree,
      this.changeEmitter,
      cveData.onWillChangeSource(() => this.updateDescription({ model: undefined })),
      cveData.onDidChangeSource(() => this.redraw()),
      this.tree.onDidChangeVisibility(({ visible }) => visible || keepFocusElsewhere()),
      vscode.window.onDidChangeTextEditorSelection(keepFocusElsewhere),
      vscode.window.onDidChangeActiveTerminal(keepFocusElsewhere),
      vscode.window.tabGroups.onDidChangeTabs(keepFocusElsewhere),
    );
  }

  content(): Promise<C> {
    return (this.loaded ??= this.load(this));
  }

  /** The editor drops the focus when rows replace a welcome text, so the first row then takes it. */
  async reveal(): Promise<void> {
    this.wantsFocus = !this.hasRows;
    await vscode.commands.executeCommand(`${this.id}.focus`);
  }

  /** Sets the text beside the view's title. */
  describe(text?: string | false): void {
    this.updateDescription({ text });
  }

  /** Sets the text above the rows. Unlike theirs, it wraps. */
  setMessage(text: string | undefined): void {
    const message = text && clean(text, MAX_TOOLTIP);
    if ((this.tree.message || undefined) !== message) {
      this.tree.message = message;
    }
  }

  setBusy(isBusy: boolean): void {
    if (!isBusy) {
      this.endProgress?.();
      this.endProgress = undefined;
    } else if (!this.endProgress) {
      const done = new Promise<void>((resolve) => (this.endProgress = resolve));
      void vscode.window.withProgress({ location: { viewId: this.id } }, () => done);
    }
  }

  redraw(): void {
    this.fireChange();
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    if (parent) {
      const rows = parent.sourceSignal.aborted ? [] : parent.children?.(this.pageBelow(parent.id));
      return this.toNodes(rows ?? [], parent.id);
    }
    const content = await this.content();
    this.scoreModel = this.createScoreModel();
    const nodes = this.toNodes(content.rows(this.pageBelow('')), '');
    const [first] = nodes;
    this.hasRows = first !== undefined;
    if (!first) {
      this.updateDescription({ model: undefined });
    } else if (this.wantsFocus) {
      this.wantsFocus = false;
      // In the next turn the editor has these rows.
      setTimeout(() => void this.tree.reveal(first, { focus: true, select: false }).then(undefined, noop));
    }
    return nodes;
  }

  /** The editor reveals a row only if this exists, and only top rows are revealed. */
  getParent(): undefined {
    return undefined;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const [label, description] = [clean(node.label, MAX_LABEL), clean(node.description ?? '', MAX_LABEL)];
    const at = node.highlight ? label.indexOf(node.highlight) : -1;
    const isWatched = this.watchList.has(node.advisoryId ?? '');
    const tags = [...(node.tags ?? []), isWatched && 'watched', node.retry && 'retry', node.clear && 'clear'];
    return {
      id: node.id,
      label: { label, highlights: at < 0 ? [] : [[at, at + (node.highlight?.length ?? 0)]] },
      description,
      iconPath: node.icon,
      resourceUri: node.resourceUri,
      contextValue: tags.filter(Boolean).join(' '),
      command: node.command,
      collapsibleState: node.children ? (node.isOpen ? Expanded : Collapsed) : None,
      accessibilityInformation: { label: [label, node.iconLabel, description].filter(Boolean).join(', ') },
    };
  }

  async resolveTreeItem(
    item: vscode.TreeItem,
    node: Node,
    token: vscode.CancellationToken,
  ): Promise<vscode.TreeItem> {
    const fallback = joinParts(node.label, node.description);
    const own = node.sourceSignal.aborted ? undefined : node.tooltip?.(toAbortSignal(token));
    const tooltip = await Promise.resolve(own ?? fallback).catch(() => fallback);
    item.tooltip = typeof tooltip === 'string' ? clean(tooltip, MAX_TOOLTIP) : tooltip;
    return item;
  }

  dispose(): void {
    this.fireChange.cancel();
    this.setBusy(false);
    void this.loaded?.then((content) => void content.dispose());
    this.subscriptions.dispose();
  }

  private createScoreModel(): ScoreModel {
    return new ScoreModel((model) => this.updateDescription({ model }));
  }

  private updateDescription(change: SidebarView['description']): void {
    const { text, model } = Object.assign(this.description, change);
    this.tree.description = joinParts(
      this.cveData.isSample && 'sample data',
      text,
      model && plainLabel(model),
    );
  }

  private toNodes(rows: readonly Row[], parentId: string): Node[] {
    // A service may repeat an id, and the editor refuses a list that does.
    const repeats = new Map<string, number>();
    const { sourceSignal } = this.cveData;
    return rows.map((row) => {
      const repeat = repeats.get(row.key) ?? 0;
      repeats.set(row.key, repeat + 1);
      return { ...row, id: parentId + JSON.stringify([row.key, repeat]), sourceSignal };
    });
  }

  private pageBelow(parentId: string): RowPage {
    const size = this.pageSizes.get(parentId) ?? PAGE_SIZE;
    const showMore = (): void => {
      this.pageSizes.set(parentId, size + PAGE_SIZE);
      this.redraw();
    };
    return {
      size,
      formatScore: this.scoreModel.format,
      of(items, toRow, total = items.length) {
        const rows = items.slice(0, size).map(toRow);
        const more: Row = {
          key: `more ${size}`,
          label: 'Show More',
          description: `${formatNumber(rows.length)} of ${formatNumber(total)} shown`,
          icon: new vscode.ThemeIcon('ellipsis'),
          command: command('Show More', 'cveLens.runRowAction', showMore),
        };
        return total > rows.length ? [...rows, more] : rows;
      },
    };
  }
}

function clean(text: string, length: number): string {
  return plainLabel(truncate(text, length));
}
