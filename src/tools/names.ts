/** Each tool's name in MCP, and in the editor. The editor needs these at activation, and the rest only later. */
export const TOOL_NAMES = [
  { name: 'lookup_cve', inEditor: 'cveLens_lookUp' },
  { name: 'score_history', inEditor: 'cveLens_scoreHistory' },
  { name: 'search_cves', inEditor: 'cveLens_search' },
  { name: 'list_findings', inEditor: 'cveLens_findings' },
  { name: 'list_suppressions', inEditor: 'cveLens_suppressions' },
  { name: 'check_affected', inEditor: 'cveLens_checkAffected' },
  { name: 'check_package', inEditor: 'cveLens_checkPackage' },
  { name: 'plan_fixes', inEditor: 'cveLens_planFixes' },
] as const;

export type ToolName = (typeof TOOL_NAMES)[number]['name'];
