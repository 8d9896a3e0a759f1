import * as vscode from 'vscode';
import { oneLine } from '../../base/escape';
import type { CommandRegistry } from '../commands';
import type { WorkspacePolicies } from './workspacePolicies';

declare module '../commands' {
  interface Commands {
    'cveLens.createPolicyFile': [];
  }
}

export function registerPolicy(commands: CommandRegistry, policies: WorkspacePolicies): vscode.Disposable {
  // The JSON schema marks most faults, but only in an open file, and it can't check the query.
  const diagnostics = vscode.languages.createDiagnosticCollection('CVE Lens policy');
  return vscode.Disposable.from(
    diagnostics,
    policies.onDidChange(() => {
      diagnostics.clear();
      for (const { file = '', line = 1, cause } of policies.current.problems) {
        const diagnostic = new vscode.Diagnostic(new vscode.Range(line - 1, 0, line, 0), oneLine(cause));
        diagnostics.set(vscode.Uri.file(file), [Object.assign(diagnostic, { source: 'CVE Lens' })]);
      }
    }),
    commands.register('cveLens.createPolicyFile', async () => (await import('./create')).createPolicyFile()),
  );
}
