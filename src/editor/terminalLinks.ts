import * as vscode from 'vscode';
import { findIds } from '../model/ids';
import { execute } from './commands';

interface IdLink extends vscode.TerminalLink {
  readonly id: string;
}

export function registerTerminalLinks(): vscode.Disposable {
  const provider: vscode.TerminalLinkProvider<IdLink> = {
    provideTerminalLinks: ({ line }) =>
      findIds(line).map(({ id, start, end }) => ({
        id,
        startIndex: start,
        length: end - start,
        tooltip: `Show details of ${id}`,
      })),
    handleTerminalLink: ({ id }) => void execute('cveLens.showDetail', id),
  };
  return vscode.window.registerTerminalLinkProvider(provider);
}
