import { formatDay } from '../../base/time';
import { count, truncate } from '../wording';

/** What comes of asking a project's own tool for its packages. */
export interface ToolFailure {
  readonly tool: string;
  readonly cause: string;
  readonly lastLines: readonly string[];
}

export const TOOL_PROBLEMS = {
  resolved: ({ tool, resolvedAt }: { tool: string; resolvedAt: number }) =>
    `Resolved with ${tool} on ${formatDay(resolvedAt)}.`,
  'resolve-failed': ({ tool, cause }: ToolFailure) =>
    `The dependencies could not be resolved with ${tool}. ${cause}`,
  'resolve-incomplete': ({ tool, first, others }: { tool: string; first: string; others: number }) =>
    `${tool} could not resolve ${truncate(first, 200)}${others > 0 ? ` and ${count(others, 'other dependency', 'other dependencies')}` : ''}, so some packages were not checked.`,
  'resolve-left-out': ({ tool }: { tool: string }) =>
    `It was not resolved, because the ${tool} build above it does not include it.`,
  'compiled-unknown': ({ tool, cause }: ToolFailure) =>
    `${tool} could not list the packages that are compiled into the build. ${cause}`,
  'resolve-not-stored': ({ cause }: { cause: string }) =>
    `The resolved dependencies could not be stored, so the next check will not have them: ${cause}`,
};
