import { lookUpCve, scoreHistory, searchStoredCves } from './cveTools';
import type { ToolName } from './names';
import { checkPackage } from './packageTool';
import { checkAffected, listFindings, listSuppressions, planFixes } from './projectTools';
import { type Reply, toReply } from './reply';
import type { Tool, ToolContext } from './tool';

/** The tools of both the MCP server and the editor. A test compares package.json with them. */
export const TOOLS: Record<ToolName, Tool> = {
  lookup_cve: lookUpCve,
  score_history: scoreHistory,
  search_cves: searchStoredCves,
  list_findings: listFindings,
  list_suppressions: listSuppressions,
  check_affected: checkAffected,
  check_package: checkPackage,
  plan_fixes: planFixes,
};

export async function runTool(name: ToolName, input: unknown, context: ToolContext): Promise<Reply> {
  return toReply(await TOOLS[name].run(input, context), context.sourceName, context.project.showPath);
}
