import * as vscode from 'vscode';
import { signalOf } from '../cancellation';
import type { Sources, TOOLS } from './tools';

const NAMES: (keyof typeof TOOLS)[] = ['lookUp', 'scoreHistory', 'search', 'findings', 'suppressions'];

/** Read-only tools for assistants. The manifest describes them and their input. */
export function registerTools(sources: Sources): vscode.Disposable {
  return vscode.Disposable.from(
    ...NAMES.map((name) =>
      vscode.lm.registerTool<unknown>(`cveLens_${name}`, {
        async invoke({ input }, token) {
          const { runTool } = await import('./tools');
          const reply = await runTool(name, input, sources, signalOf(token));
          return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(reply)]);
        },
      }),
    ),
  );
}
