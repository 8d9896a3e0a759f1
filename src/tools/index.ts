import { lookUpCve, scoreHistory, searchStoredCves } from './cveTools';
import type { ToolName } from './names';
import { checkPackageTool } from './packageTool';
import { checkAffectedTool, listFindingsTool, listSuppressions, planFixesTool } from './projectTools';
import { type ToolReply, toReply } from './reply';
import type { Tool, ToolContext } from './tool';

/** The tools of both the MCP server and the editor. A test compares package.json with them. */
export const TOOLS: Record<ToolName, Tool> = {
  lookup_cve: lookUpCve,
  score_history: scoreHistory,
  search_cves: searchStoredCves,
  list_findings: listFindingsTool,
  list_suppressions: listSuppressions,
  check_affected: checkAffectedTool,
  check_package: checkPackageTool,
  plan_fixes: planFixesTool,
};

export async function runTool(name: ToolName, input: unknown, context: ToolContext): Promise<ToolReply> {
  return toReply(await TOOLS[name].run(input, context), context.sourceName, context.project.showPath);
}
