import path from 'node:path';
import { parseFindingQuery } from '../../query/parse';
import type { PipelineOptions } from '../../scan/options';
import type { Pipeline } from '../../scan/pipeline';
import { matchingFindings } from '../../scan/search';
import { planFixes } from '../../remediation/plan';
import { findImpact } from '../../impact/checkAffected';
import { tryStat, withinTest } from '../../workspace/paths';
import { reviewPaths } from '../../suppressions/paths';
import type { ToolProject } from '../../tools/tool';
import { openProject, type ProjectEngine } from '../findings/project';
import type { SharedOptions } from '../options';
import { displayPath } from '../output';

export interface McpOptions extends SharedOptions {
  readonly osv: boolean;
}

const OSV_HINT =
  'To check more, the user can start the server with --osv, or run "cve-lens sync --advisories".';

/**
 * The project at the server's PATHs. Each call reads the files again, as a command does: an agent asks right
 * after its own edit, sooner than a file watcher may report it.
 */
export function projectAt(engine: ProjectEngine, paths: readonly string[], options: McpOptions): ToolProject {
  const within = paths.map((given) => path.resolve(given));
  const roots = within.filter((place) => tryStat(place)?.isDirectory());
  const open = (overrides?: Partial<PipelineOptions>): Pipeline =>
    openProject(engine, paths, options, {
      within,
      roots,
      dependencies: options.osv ? 'osv' : 'local',
      ...overrides,
    });
  // A client may start the server in any folder, so a relative path would not always help it.
  const isStartedInProject = withinTest(within)(process.cwd());
  return {
    showPath: (file) => (isStartedInProject ? displayPath(file) : file),
    osvHint: options.osv ? undefined : OSV_HINT,
    findings(query, signal) {
      // A typing error in the query is reported before anything is sent.
      parseFindingQuery(query);
      return matchingFindings(open(), query, signal);
    },
    suppressions: () => reviewPaths(engine, roots, { ...options, within }),
    async checkAffected(ids) {
      const pipeline = open({ dependencies: 'list', skipsVerdicts: true, usesService: true });
      await pipeline.settled();
      return Promise.all(ids.map((id) => findImpact(pipeline, id)));
    },
    async planFixes(level) {
      const pipeline = open();
      return { list: await pipeline.settled(), plan: await planFixes(pipeline, { level }) };
    },
  };
}
