import { runTool } from '../../tools';
import type { ToolName } from '../../tools/names';
import type { ToolProject } from '../../tools/tool';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { excludeGlobs, isOffline, isOsvEnabled, privatePackages, type ScoringSettings } from '../settings';
import { completeReview } from '../suppressions/fullReview';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import { rootsOnDisk, showPath } from '../workspaceFiles';
import { isOnlyFromService } from '../../model/findings';
import type { Impact } from '../../model/impact';

export interface ToolSources {
  readonly cveData: CveData;
  readonly settings: ScoringSettings;
  readonly findings: WorkspaceFindings;
  readonly suppressions: WorkspaceSuppressions;
}

const OSV_HINT = 'To check more, the user can turn on cveLens.osv.enabled, or run Download Advisories.';

/** The reply is the tool's structured content, as one line of JSON. */
export async function invokeTool(
  name: ToolName,
  input: unknown,
  sources: ToolSources,
  signal: AbortSignal,
): Promise<string> {
  const { cveData, settings } = sources;
  const engine = await cveData.engine();
  const policy = await settings.policies.load();
  const { scoring } = settings;
  const { sourceName } = cveData;
  const project = workspaceProject(sources);
  const context = {
    engine,
    scoring,
    sourceName,
    privatePackages: [...privatePackages(), ...policy.privatePackages],
    project,
    signal,
  };
  return JSON.stringify((await runTool(name, input, context)).structured);
}

function workspaceProject({ findings, suppressions }: ToolSources): ToolProject {
  return {
    showPath,
    scope: {
      paths: [],
      offline: isOffline(),
      exclude: rootsOnDisk().flatMap(({ uri }) => excludeGlobs(uri)),
      privatePackages: privatePackages(),
    },
    osvHint: isOsvEnabled() ? undefined : OSV_HINT,
    async findings(query, signal) {
      let list = await findings.load();
      if (query.trim()) {
        await findings.search(query, (matches) => (list = matches), signal);
      }
      return list;
    },
    suppressions: async () => completeReview(await suppressions.load(), findings.current.problems),
    async checkAffected(ids) {
      const { findings: known } = await findings.load();
      const check = (): Promise<Impact[]> =>
        Promise.all(ids.map((id) => findings.checkAffected(id, { askOsv: !isOnlyFromService(known, id) })));
      // The first answers start the search of the source, for the packages that have no finding.
      await check();
      await findings.load();
      return check();
    },
    async privateNames(ecosystem) {
      await findings.load();
      return findings.call((pipeline) => pipeline.privateNames(ecosystem));
    },
    async planFixes(level) {
      const list = await findings.load();
      return { list, plan: await findings.call((pipeline) => pipeline.planFixes({ level })) };
    },
  };
}
