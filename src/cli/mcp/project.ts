import path from 'node:path';
import { parseFindingQuery } from '../../query/parse';
import type { ScanOptions } from '../../scan/options';
import type { Snapshot } from '../../scan/snapshot';
import { matchingFindings } from '../../scan/search';
import { planFixes } from '../../remediation/plan';
import { findImpact } from '../../impact/checkAffected';
import { isOnlyFromService } from '../../model/findings';
import type { Impact } from '../../model/impact';
import { tryStat, withinTest } from '../../workspace/paths';
import { reviewSuppressions } from '../../scan/reviewSuppressions';
import type { ToolProject } from '../../tools/tool';
import { scanProject, type ProjectEngine } from '../findings/project';
import type { SharedOptions } from '../options';
import { displayPath } from '../output';
import { findProjectPrivateNames } from '../../scan/onePackage';
import type { CommandScope } from '../../base/commandScope';

export interface McpOptions extends SharedOptions {
  readonly osv: boolean;
}

const OSV_HINT =
  'To check more, the user can start the server with --osv, or run "cve-lens sync --advisories".';

/**
 * The project at the server's PATHs. Each call reads the files again, as a command does: an agent asks right
 * after its own edit, sooner than a file watcher may report it.
 */
export function projectAt(engine: ProjectEngine, scope: CommandScope, options: McpOptions): ToolProject {
  const { paths } = scope;
  const within = paths.map((given) => path.resolve(given));
  const roots = within.filter((place) => tryStat(place)?.isDirectory());
  const scanNow = (overrides?: Partial<ScanOptions>): Promise<Snapshot> =>
    scanProject(engine, paths, options, {
      within,
      roots,
      dependencies: options.osv ? 'osv' : 'local',
      ...overrides,
    });
  // A client may start the server in any folder, so a relative path would not always help it.
  const isStartedInProject = withinTest(within)(process.cwd());
  return {
    showPath: (file) => (isStartedInProject ? displayPath(file) : file),
    scope,
    osvHint: options.osv ? undefined : OSV_HINT,
    async findings(query, signal) {
      // A typing error in the query is reported before anything is sent.
      parseFindingQuery(query);
      return matchingFindings(await scanNow({ findsUsage: true }), query, signal);
    },
    suppressions: () => reviewSuppressions(engine, roots, { ...options, within }),
    async checkAffected(ids) {
      const snapshot = await scanNow({ dependencies: 'list', skipsVerdicts: true, usesService: true });
      const check = (id: string): Promise<Impact> =>
        findImpact(snapshot, id, { findsUsage: true, askOsv: !isOnlyFromService(snapshot.findings, id) });
      return Promise.all(ids.map(check));
    },
    async privateNames(ecosystem) {
      const snapshot = await scanNow({ dependencies: 'list', skipsVerdicts: true, isPlainList: true });
      return findProjectPrivateNames(snapshot, ecosystem);
    },
    async planFixes(level) {
      const snapshot = await scanNow();
      return { list: snapshot, plan: await planFixes(snapshot, { level }) };
    },
  };
}
