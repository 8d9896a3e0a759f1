import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';

/** Starts an MCP server, and connects the SDK's own client to it. `close` fails if its output held anything else. */
export async function connectMcp(server: StdioServerParameters) {
  const client = new Client({ name: 'test', version: '1.0.0' });
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(new StdioClientTransport({ ...server, stderr: 'ignore' }));
  // From now on, the client compares each reply with its tool's output schema.
  const { tools } = await client.listTools();
  return {
    tools,
    /** The structured content, with `text` and `isError` added. */
    async call(name: string, input?: object, options?: RequestOptions) {
      const {
        content,
        structuredContent,
        isError = false,
      } = await client.callTool({ name, arguments: input }, undefined, options);
      return { ...structuredContent, text: content[0].text, isError };
    },
    async close() {
      await client.close();
      if (errors[0]) {
        throw errors[0];
      }
    },
  };
}
