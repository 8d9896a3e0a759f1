import * as vscode from 'vscode';
import { TOOL_NAMES } from '../../tools/names';
import { toAbortSignal } from '../cancellation';
import type { ToolSources } from './invoke';

/** Read-only tools for assistants. The manifest describes them and their input. */
export function registerTools(sources: ToolSources): vscode.Disposable {
  return vscode.Disposable.from(
    ...TOOL_NAMES.map(({ name, inEditor }) =>
      vscode.lm.registerTool<unknown>(inEditor, {
        async invoke({ input }, token) {
          const { invokeTool } = await import('./invoke');
          const reply = await invokeTool(name, input, sources, toAbortSignal(token));
          return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(reply)]);
        },
      }),
    ),
  );
}
