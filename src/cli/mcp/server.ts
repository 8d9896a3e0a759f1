import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type CallToolResult,
  McpServer,
  type ProgressToken,
  ProtocolError,
  ProtocolErrorCode,
  type ServerNotification,
  type Tool,
} from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { version } from '../../../package.json';
import { isCancellation, LensError, errorMessage } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { SECOND } from '../../base/time';
import { truncate } from '../../model/wording';
import { tryStat } from '../../workspace/paths';
import { runTool, TOOLS } from '../../tools';
import { toolJsonSchema } from '../../tools/jsonSchema';
import { TOOL_NAMES, type ToolName } from '../../tools/names';
import { MAX_TEXT, NOTE, ReplySchema } from '../../tools/reply';
import type { ToolContext } from '../../tools/tool';
import { withEngine } from '../engine';
import { isOutputClosed, warn } from '../output';
import { type McpOptions, projectAt } from './project';
import { withPolicies } from '../policy';

const PROGRESS_INTERVAL_MS = SECOND;

const INSTRUCTIONS =
  'Call check_package before adding or upgrading a dependency, check_affected when a CVE comes up, and ' +
  `list_findings and plan_fixes to decide what to fix first. Read the coverage of every answer. ${NOTE}`;

/** Resolves when the client has closed standard input, and every call has its answer. */
export async function serveMcp(paths: readonly string[], options: McpOptions): Promise<void> {
  const missing = paths.find((given) => !tryStat(given));
  if (missing !== undefined) {
    throw new LensError(
      'bad-input',
      `The server was not started, as ${missing} does not exist or cannot be read.`,
    );
  }
  await withEngine(await withPolicies(options, paths), (engine) =>
    // An agent may edit the policy file, so each call reads it again.
    serve(async (signal) => {
      const current = await withPolicies(options, paths);
      const { model, likelyThreshold, maxAgeDays, privatePackages = [] } = current;
      return {
        engine,
        scoring: { model, likelyThreshold, maxAgeDays },
        privatePackages,
        sourceName: engine.service ? new URL(engine.service.url).host : 'public feeds',
        project: projectAt(engine, { ...options, paths }, current),
        signal,
      };
    }),
  );
}

async function serve(loadContext: (signal: AbortSignal) => Promise<ToolContext>): Promise<void> {
  const calls = new Set<Promise<CallToolResult>>();
  const createServer = (): McpServer => {
    const mcp = new McpServer(
      { name: 'cve-lens', title: 'CVE Lens', version },
      { instructions: INSTRUCTIONS },
    );
    // The SDK's `registerTool` would check the input itself. The editor's tools share our messages.
    mcp.server.registerCapabilities({ tools: {} });
    mcp.server.setRequestHandler('tools/list', () => ({ tools: listTools() }));
    mcp.server.setRequestHandler('tools/call', ({ params }, { mcpReq: { signal, notify } }) => {
      const name = requireToolName(params.name);
      const stopProgress = reportProgress(params._meta?.progressToken, notify);
      const call = callTool(name, params.arguments, () => loadContext(signal)).finally(() => {
        stopProgress();
        calls.delete(call);
      });
      calls.add(call);
      return call;
    });
    return mcp;
  };
  // At the end of its input, the SDK would drop the calls that have no answer yet.
  const transport = new StdioServerTransport(process.stdin.pipe(new PassThrough(), { end: false }));
  // It serves the revision that the client opens with: 2026-07-28, or an earlier one with `initialize`.
  serveStdio(createServer, {
    transport,
    onerror: (error) => warn(`A message was ignored: ${truncate(error.message, MAX_TEXT)}`),
  });
  const closed = new Promise<void>((resolve, reject) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      if (isOutputClosed()) {
        resolve();
      } else {
        reject(new LensError('limit', 'The server has stopped, as a message was over 10 MB.'));
      }
    };
  });
  await Promise.race([once(process.stdin, 'end'), closed]).finally(() => process.stdin.destroy());
  // The last request may not have reached its handler yet.
  await nextTurn();
  await Promise.all(calls);
}

function requireToolName(given: string): ToolName {
  const names = TOOL_NAMES.map(({ name }) => name);
  const name = names.find((each) => each === given);
  if (!name) {
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `There is no such tool. The tools are ${names.join(', ')}.`,
    );
  }
  return name;
}

/** A large project's first check can take over a minute. Progress lets a client extend its timeout. */
function reportProgress(
  progressToken: ProgressToken | undefined,
  send: (notification: ServerNotification) => Promise<void>,
): () => void {
  if (progressToken === undefined) {
    return () => undefined;
  }
  let progress = 0;
  const timer = setInterval(() => {
    send({ method: 'notifications/progress', params: { progressToken, progress: ++progress } }).catch(
      () => undefined,
    );
  }, PROGRESS_INTERVAL_MS);
  return () => clearInterval(timer);
}

function listTools(): Tool[] {
  return TOOL_NAMES.map(({ name }) => {
    const { title, description, input } = TOOLS[name];
    return {
      name,
      title,
      description,
      inputSchema: toolJsonSchema(input),
      outputSchema: toolJsonSchema(ReplySchema),
      annotations: { title, readOnlyHint: true, destructiveHint: false, idempotentHint: true },
    };
  });
}

/** A failure is the call's result, so that the model can read it and correct its input. */
async function callTool(
  name: ToolName,
  input: unknown,
  loadContext: () => Promise<ToolContext>,
): Promise<CallToolResult> {
  try {
    const { structured, text } = await runTool(name, input, await loadContext());
    return { content: [{ type: 'text', text }], structuredContent: structured };
  } catch (error) {
    if (!(error instanceof LensError) && !isCancellation(error)) {
      console.error(error);
    }
    return { content: [{ type: 'text', text: oneLine(errorMessage(error)) }], isError: true };
  }
}
