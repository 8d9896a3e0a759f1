import * as vscode from 'vscode';
import { type CommandRegistry, execute } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { Row } from '../sidebar/row';
import { SidebarView } from '../sidebar/view';
import type { WatchList } from '../watch/watchList';
import type { WorkspaceFixes } from './workspaceFixes';

declare module '../commands' {
  interface Commands {
    'cveLens.verifyFixPlan': [];
    'cveLens.applyFixPlan': [];
    'cveLens.applyFixStep': [row: Pick<Row, 'stepKey'>];
    'cveLens.typeFixCommand': [row: Pick<Row, 'stepKey'>];
    'cveLens.suppressUnfixed': [row: Pick<Row, 'stepKey'>];
    'cveLens.takeFixStep': [key: string];
  }
}

/** Loads the fix plan's code when it is first needed. */
export class LazyFixes implements vscode.Disposable {
  private loaded: Promise<WorkspaceFixes> | undefined;

  constructor(
    private readonly findings: WorkspaceFindings,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  load(): Promise<WorkspaceFixes> {
    return (this.loaded ??= import('./workspaceFixes').then(
      ({ WorkspaceFixes }) => new WorkspaceFixes(this.findings, this.log),
    ));
  }

  /** Ends a trial that is running, and resolves when its files are gone. */
  async stopTools(): Promise<void> {
    await (await this.loaded)?.verification.stop();
  }

  dispose(): void {
    void this.loaded?.then((fixes) => fixes.dispose());
  }
}

export function registerFixes(
  cveData: CveData,
  commands: CommandRegistry,
  findings: WorkspaceFindings,
  fixes: LazyFixes,
  watchList: WatchList,
): vscode.Disposable {
  const view = new SidebarView('cveLens.fixPlan', cveData, watchList, async (own) => {
    const { FixPlanContent } = await import('./content');
    return new FixPlanContent(own, cveData, findings, (await fixes.load()).plans);
  });
  return vscode.Disposable.from(
    view,
    // A view's title button passes its selected row, and not an id.
    commands.register('cveLens.showFixPlan', async (id) => {
      await vscode.commands.executeCommand('setContext', 'cveLens.hasFixPlan', true);
      (await view.content()).focusOn(typeof id === 'string' ? id : undefined);
      await view.reveal();
    }),
    commands.register('cveLens.verifyFixPlan', async () => {
      // The user may be typing elsewhere by the time that the trials end, so the view is shown first.
      if (!view.tree.visible) {
        await execute('cveLens.showFixPlan');
      }
      await (await fixes.load()).verification.verify();
    }),
    commands.register('cveLens.applyFixPlan', async () => {
      const content = await view.content();
      await (await fixes.load()).applyPlan((step, plan) => content.isListed(step, plan));
    }),
    commands.register('cveLens.applyFixStep', async ({ stepKey }) => (await fixes.load()).applyStep(stepKey)),
    commands.register('cveLens.typeFixCommand', async ({ stepKey }) =>
      (await fixes.load()).typeCommand(stepKey),
    ),
    commands.register('cveLens.suppressUnfixed', async ({ stepKey }) =>
      (await fixes.load()).suppress(stepKey),
    ),
    commands.register('cveLens.takeFixStep', async (key) => {
      await (await fixes.load()).take(key);
      // A hover whose link was clicked would go on offering the step.
      await vscode.commands.executeCommand('editor.action.hideHover');
    }),
  );
}
