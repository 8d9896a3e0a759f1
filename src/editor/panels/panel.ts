import * as v from 'valibot';
import * as vscode from 'vscode';
import { LensError, errorMessage } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import type { LocatedFinding } from '../../model/findings';
import { findingTitle } from '../../model/findingTitle';
import {
  type FromWebview,
  FromWebviewSchema,
  type PageContext,
  type Route,
  type SavedPanel,
  type Sections,
  type ToWebview,
  type Navigation,
} from '../../webview/messages';
import { SECOND } from '../../base/time';
import { truncate } from '../../model/wording';
import type { Account } from '../account/account';
import { execute } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { ScoringSettings } from '../settings';
import type { WatchList } from '../watch/watchList';
import { listedFinding } from './loaders';
import { goBack, goForward, goTo } from './navigation';
import { PageLoader } from './pageLoader';

export interface PanelServices {
  readonly extensionUri: vscode.Uri;
  readonly account: Account;
  readonly cveData: CveData;
  readonly settings: ScoringSettings;
  readonly log: vscode.LogOutputChannel;
  readonly findings: WorkspaceFindings;
  readonly watchList: WatchList;
}

const MAX_TITLE_LENGTH = 40;

/** One tab: its navigation history, and the messages to and from its webview. */
export class Panel implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable;
  private loader: PageLoader;

  constructor(
    private readonly tab: vscode.WebviewPanel,
    private saved: SavedPanel,
    private readonly services: PanelServices,
    private readonly showToSide: (route: Route) => Promise<void>,
  ) {
    const { extensionUri, cveData, settings, watchList } = services;
    const postContext = (): void => this.post({ type: 'context', context: this.context });
    this.subscriptions = vscode.Disposable.from(
      tab.webview.onDidReceiveMessage((message: unknown) => this.receive(message)),
      settings.onDidChange(postContext),
      cveData.onWillChangeSource(({ leftService }) => void (leftService ? tab : this.loader).dispose()),
      cveData.onDidChangeSource(({ service }) => {
        this.saved = { ...this.saved, service };
        this.enter(this.saved.trail);
      }),
      cveData.onDidRefresh(() => this.enter(this.saved.trail)),
      watchList.onDidChange(postContext),
    );
    tab.iconPath = {
      light: vscode.Uri.joinPath(extensionUri, 'media', 'panel-light.svg'),
      dark: vscode.Uri.joinPath(extensionUri, 'media', 'panel-dark.svg'),
    };
    loadPage(tab.webview, extensionUri);
    this.loader = this.createLoader();
  }

  get isReused(): boolean {
    return this.saved.isReused;
  }

  show(route: Route): void {
    this.navigate(goTo(this.saved.trail, route));
    this.tab.reveal();
  }

  dispose(): void {
    this.loader.dispose();
    this.subscriptions.dispose();
  }

  private get route(): Route {
    return this.saved.trail.current;
  }

  private get context(): PageContext {
    const { cveData, settings, watchList } = this.services;
    return {
      scoring: settings.scoring,
      isSample: cveData.isSample,
      isWatched: watchList.has(this.route.id),
    };
  }

  private navigate(trail: Navigation): void {
    if (trail !== this.saved.trail) {
      this.enter(trail);
    }
  }

  private enter(trail: Navigation): void {
    this.loader.dispose();
    this.saved = { ...this.saved, trail };
    this.loader = this.createLoader();
    this.postPage();
  }

  private createLoader(): PageLoader {
    const { page, id } = this.route;
    this.tab.title = { detail: plainLabel(id), history: `${plainLabel(id)} History`, finding: 'Finding' }[
      page
    ];
    return new PageLoader(this.route, this.services, (sections) => this.update(sections));
  }

  private update(sections: Sections): void {
    const { page, id } = this.route;
    const [record, ...others] = sections.answer?.value?.records ?? [];
    const aliases = sections.answer?.value?.advisory?.aliases ?? [];
    // An advisory is its one CVE under another name, unless it has more to say: that a package is malicious.
    const isMalicious = [id, ...aliases].some((each) => each.startsWith('MAL-'));
    if (record && record.id !== id && others.length === 0 && !isMalicious) {
      // OSV has named this CVE itself.
      this.services.findings.impacts.allow(record.id);
      this.enter({ ...this.saved.trail, current: { page, id: record.id, via: id } });
      return;
    }
    if (sections.finding?.value) {
      this.tab.title = plainLabel(truncate(findingTitle(sections.finding.value), MAX_TITLE_LENGTH));
    }
    this.post({ type: 'sections', sections });
  }

  private postPage(): void {
    const { saved } = this;
    this.post({ type: 'page', page: { saved, context: this.context, sections: this.loader.sections } });
  }

  /** A hidden webview is gone and misses this. It says `ready` when it is back, and gets the whole page. */
  private post(message: ToWebview): void {
    void this.tab.webview.postMessage(message);
  }

  private async receive(message: unknown): Promise<void> {
    const parsed = v.safeParse(FromWebviewSchema, message);
    if (!parsed.success) {
      this.services.log.warn('A panel sent a message that is not valid.');
      return;
    }
    try {
      await this.handle(parsed.output);
    } catch (error) {
      void vscode.window.showErrorMessage(plainLabel(errorMessage(error)));
    }
  }

  private async handle(message: FromWebview): Promise<void> {
    const { trail } = this.saved;
    switch (message.type) {
      case 'ready':
        this.postPage();
        break;
      case 'open':
        this.navigate(goTo(trail, message.route));
        break;
      case 'back':
        this.navigate(goBack(trail));
        break;
      case 'forward':
        this.navigate(goForward(trail));
        break;
      case 'openToSide':
        await this.showToSide(this.route);
        break;
      case 'retry':
        await this.loader.retry(message.section);
        break;
      case 'askOsv':
        this.services.findings.impacts.allow(this.route.id);
        this.enter(trail);
        break;
      case 'copy':
        await copy(message.text);
        break;
      case 'watch':
        this.services.watchList.seen.add(this.loader.sections.answer?.value?.records ?? []);
        await execute('cveLens.watch', this.route.id);
        break;
      case 'unwatch':
        await execute('cveLens.unwatch', this.route.id);
        break;
      case 'suppress':
        await execute('cveLens.suppress', { findingId: this.route.id });
        break;
      case 'unsuppress':
        await execute('cveLens.unsuppress', { findingId: this.route.id });
        break;
      case 'signIn':
        await execute('cveLens.signIn');
        break;
      case 'openFile':
        await openFile(listedFinding(this.services.findings, this.route.id));
        break;
      case 'showUsage':
        await execute(
          'cveLens.showUsage',
          message.index === undefined
            ? { findingId: this.route.id }
            : { id: this.route.id, index: message.index },
        );
        break;
      case 'showFixPlan':
        await execute('cveLens.showFixPlan', this.loader.sections.impact?.value?.replacedBy ?? this.route.id);
        break;
      case 'openPackage':
        await openFile((await this.services.findings.impacts.get(this.route.id)).packages[message.index]);
        break;
    }
  }
}

async function openFile(place: Pick<LocatedFinding, 'file' | 'line'> | undefined): Promise<void> {
  if (!place?.file) {
    throw new LensError('not-found', 'This finding has no local file.');
  }
  const start = new vscode.Position(Math.max(0, (place.line ?? 1) - 1), 0);
  await vscode.window.showTextDocument(vscode.Uri.file(place.file), {
    selection: new vscode.Range(start, start),
  });
}

async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage('Copied to the clipboard', 2 * SECOND);
}

/** Gives the webview its script and style, and access to nothing else. */
function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const root = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const resource = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(root, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [root] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>CVE Lens</title>
    <link rel="stylesheet" href="${resource('main.css')}">
    <script defer nonce="${nonce}" src="${resource('main.js')}"></script>
  </head>
  <body></body>
</html>`;
}
