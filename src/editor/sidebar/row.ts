import type * as vscode from 'vscode';
import type { ModelScore } from '../../model/models';

/** A saved query: an entry of the user's or the project's setting, or one that the service shares. */
export type QueryRef =
  | { readonly origin: 'user' | 'project'; readonly index: number }
  | { readonly origin: 'shared'; readonly id: string };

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
  readonly savedQuery?: QueryRef;
  readonly stepKey?: string;
  readonly markdown?: () => Promise<string>;
  readonly retry?: () => unknown;
  readonly clear?: () => unknown;
}

/** The part of a long list that is shown below one row. */
export interface RowPage {
  readonly size: number;
  /** A score, without the name of its model where the view's description has that. */
  readonly formatScore: (score: ModelScore | null) => string;
  /** The rows of the first items, and one that shows more if `total` is larger. */
  of<T>(items: readonly T[], toRow: (item: T, index: number) => Row, total?: number): Row[];
}

/** What a view shows. */
export interface Content extends vscode.Disposable {
  /** With none, the view has its welcome text. */
  rows(page: RowPage): Row[];
}
