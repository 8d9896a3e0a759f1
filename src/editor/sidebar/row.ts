import type * as vscode from 'vscode';

/** A row of any of the views. All its text is plain, and may come from outside. */
export interface Row {
  /** Unique among its siblings. While it stays the same, so do the row's expansion and selection. */
  readonly key: string;
  readonly label: string;
  readonly description?: string;
  /** The part of the label to highlight. */
  readonly highlight?: string;
  readonly icon?: vscode.ThemeIcon;
  /** What the icon means, for a screen reader. */
  readonly iconLabel?: string;
  readonly resourceUri?: vscode.Uri;
  /** The words that the menus of package.json look for. */
  readonly tags?: readonly (string | false)[];
  readonly command?: vscode.Command;
  readonly isOpen?: boolean;
  /** It returns at once, with a loading row if needed: one slow row would delay every redraw. */
  readonly children?: (page: RowPage) => Row[];
  /** Without it, the tooltip has the label and the description in full. */
  readonly tooltip?: (signal: AbortSignal) => string | Promise<vscode.MarkdownString>;

  // What the commands of its menu act on.
  readonly advisoryId?: string;
  readonly findingId?: string;
  readonly queryIndex?: number;
  readonly stepKey?: string;
  readonly markdown?: () => Promise<string>;
  readonly retry?: () => unknown;
  readonly clear?: () => unknown;
}

/** The part of a long list that is shown below one row. */
export interface RowPage {
  readonly size: number;
  /** The rows of the first items, and one that shows more if `total` is larger. */
  of<T>(items: readonly T[], toRow: (item: T, index: number) => Row, total?: number): Row[];
}

/** What a view shows. */
export interface Content extends vscode.Disposable {
  /** With none, the view has its welcome text. */
  rows(page: RowPage): Row[];
}
