import * as vscode from 'vscode';
import { forLog, isCancellation, LensError, errorMessage } from '../base/errors';
import { plainLabel } from '../base/escape';

/** An id, or a row of a view that has one. */
export type IdTarget = string | { readonly advisoryId?: string };

/** A finding's id, or a row of a view that may be a finding. */
export type FindingTarget = string | { readonly findingId?: string };

/** The arguments of every command. A feature declares the ones that only it uses beside their code. */
export interface Commands {
  'cveLens.lookUp': [text?: string];
  'cveLens.pickId': [];
  'cveLens.showDetail': [target?: IdTarget];
  'cveLens.showHistory': [target?: IdTarget];
  'cveLens.showFinding': [target: string | { readonly findingId: string }];
  'cveLens.openToSide': [target?: IdTarget | { readonly findingId: string }];
  'cveLens.signIn': [];
  'cveLens.signOut': [];
  'cveLens.refresh': [];
  'cveLens.showLog': [];
  'cveLens.pickScoringModel': [];
  'cveLens.searchCves': [query?: string];
  'cveLens.searchFindings': [query?: string];
  'cveLens.addQuery': [query?: string];
  'cveLens.downloadAll': [];
  'cveLens.deleteCopy': [];
  'cveLens.checkDependencies': [];
  'cveLens.resolve': [choice?: { readonly file?: string; readonly tool?: string }];
  'cveLens.showFixPlan': [vulnerabilityId?: string];
  'cveLens.openReport': [report?: vscode.Uri];
  'cveLens.reviewSuppressions': [];
  'cveLens.suppress': [target?: FindingTarget, selected?: readonly FindingTarget[]];
  'cveLens.unsuppress': [target?: FindingTarget, selected?: readonly FindingTarget[]];
  'cveLens.watch': [target?: IdTarget];
  'cveLens.unwatch': [target?: IdTarget];
}

export type CommandId = keyof Commands;

/** Registers commands with shared error handling: the user gets a message, and the log gets the stack. */
export class CommandRegistry {
  constructor(private readonly log: vscode.LogOutputChannel) {}

  register<Id extends CommandId>(id: Id, handler: (...args: Commands[Id]) => unknown): vscode.Disposable {
    return vscode.commands.registerCommand(id, async (...args: Commands[Id]) => {
      try {
        return await handler(...args);
      } catch (error) {
        void this.report(error, () => execute(id, ...args));
        return undefined;
      }
    });
  }

  private async report(error: unknown, retry: () => unknown): Promise<void> {
    if (isCancellation(error)) {
      return;
    }
    this.log.error(forLog(error));
    const action = remedyFor(error);
    if (await vscode.window.showErrorMessage(plainLabel(errorMessage(error)), ...(action ? [action] : []))) {
      await (action === 'Retry'
        ? retry()
        : execute(action === 'Sign In' ? 'cveLens.signIn' : 'cveLens.showLog'));
    }
  }
}

function remedyFor(error: unknown): 'Sign In' | 'Retry' | 'Show Log' | undefined {
  switch (error instanceof LensError ? error.kind : 'bug') {
    case 'not-signed-in':
    case 'refused-token':
      return 'Sign In';
    case 'unreachable':
    case 'timed-out':
    case 'throttled':
    case 'cut-off':
    case 'server-error':
      return 'Retry';
    case 'bug':
      return 'Show Log';
    default:
      return undefined;
  }
}

export function execute<Id extends CommandId>(id: Id, ...args: Commands[Id]): Thenable<unknown> {
  return vscode.commands.executeCommand(id, ...args);
}

/** For lenses, rows and code actions. */
export function command<Id extends CommandId>(title: string, id: Id, ...args: Commands[Id]): vscode.Command {
  return { title, command: id, arguments: args };
}

/** A Markdown link. The title is Markdown already, and the command must be among those trusted. */
export function commandLink<Id extends CommandId>(title: string, id: Id, ...args: Commands[Id]): string {
  const query = encodeURIComponent(JSON.stringify(args)).replaceAll('(', '%28').replaceAll(')', '%29');
  return `[${title}](command:${id}${args.length > 0 ? `?${query}` : ''})`;
}

export function trustedMarkdown(value: string, enabledCommands: readonly CommandId[]): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString(value, true);
  markdown.isTrusted = { enabledCommands };
  return markdown;
}
