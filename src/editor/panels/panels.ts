import * as v from 'valibot';
import * as vscode from 'vscode';
import { type Route, type SavedPanel, SavedPanelSchema } from '../../webview/messages';
import { Panel, type PanelServices } from './panel';
import { navigationAt } from './navigation';

/** The open panels: the one tab that every link reuses, and those that were opened to the side. */
export class Panels implements vscode.Disposable {
  private readonly open = new Set<Panel>();

  constructor(
    private readonly viewType: string,
    private readonly services: PanelServices,
  ) {}

  async show(route: Route): Promise<void> {
    const service = await this.services.account.serviceUrl();
    const { reused } = this;
    if (reused) {
      reused.show(route);
    } else {
      this.create(route, vscode.ViewColumn.Active, { isReused: true, service });
    }
  }

  async showToSide(route: Route): Promise<void> {
    const service = await this.services.account.serviceUrl();
    this.create(route, vscode.ViewColumn.Beside, { isReused: false, service });
  }

  /** Closes a tab whose state can't be read, or is from a service that is no longer in use. */
  async restore(tab: vscode.WebviewPanel, state: unknown): Promise<void> {
    const service = await this.services.account.serviceUrl();
    const saved = v.safeParse(SavedPanelSchema, state);
    if (saved.success && [undefined, service].includes(saved.output.service)) {
      // A tab in the background is restored only once it is shown, and by then another may be in use.
      this.adopt(tab, { ...saved.output, isReused: saved.output.isReused && !this.reused });
    } else {
      tab.dispose();
    }
  }

  /** Leaves the tabs open, for the next window to restore. */
  dispose(): void {
    vscode.Disposable.from(...this.open).dispose();
    this.open.clear();
  }

  private get reused(): Panel | undefined {
    return [...this.open].find((panel) => panel.isReused);
  }

  private create(
    route: Route,
    column: vscode.ViewColumn,
    state: Pick<SavedPanel, 'isReused' | 'service'>,
  ): void {
    const tab = vscode.window.createWebviewPanel(this.viewType, '', column, { enableFindWidget: true });
    this.adopt(tab, { version: 1, trail: navigationAt(route), ...state });
  }

  private adopt(tab: vscode.WebviewPanel, saved: SavedPanel): void {
    const panel = new Panel(tab, saved, this.services, (route) => this.showToSide(route));
    this.open.add(panel);
    tab.onDidDispose(() => {
      this.open.delete(panel);
      panel.dispose();
    });
  }
}
