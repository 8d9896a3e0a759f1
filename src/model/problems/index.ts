import type { SourceName } from '../sources';
import { ADVISORY_PROBLEMS } from './advisories';
import { CALL_PROBLEMS } from './calls';
import { BUILD_PROBLEMS } from './builds';
import { COPY_PROBLEMS } from './copy';
import { DEPENDENCY_PROBLEMS } from './dependencies';
import { FILE_PROBLEMS } from './files';
import { FINDING_PROBLEMS } from './findings';
import { FIX_PROBLEMS } from './fixes';
import { IMPACT_PROBLEMS } from './impact';
import { REPORT_PROBLEMS } from './reports';
import { SOURCE_PROBLEMS } from './sources';
import { SUPPRESSION_PROBLEMS } from './suppressions';
import { TOOL_PROBLEMS } from './tools';

/** Each code with its message. The parameter's type is what a problem with that code carries. */
const MESSAGES = {
  ...ADVISORY_PROBLEMS,
  ...CALL_PROBLEMS,
  ...BUILD_PROBLEMS,
  ...COPY_PROBLEMS,
  ...DEPENDENCY_PROBLEMS,
  ...FILE_PROBLEMS,
  ...FINDING_PROBLEMS,
  ...FIX_PROBLEMS,
  ...IMPACT_PROBLEMS,
  ...REPORT_PROBLEMS,
  ...SOURCE_PROBLEMS,
  ...SUPPRESSION_PROBLEMS,
  ...TOOL_PROBLEMS,
};

export type ProblemCode = keyof typeof MESSAGES;

type Details = {
  [Code in ProblemCode]: Parameters<(typeof MESSAGES)[Code]> extends [infer Given] ? Given : unknown;
};

interface ProblemBase {
  /** An `error` fails every command, a `warning` fails only a gate, and a `note` fails nothing. */
  readonly severity: 'error' | 'warning' | 'note';
  /** The feed or service that is the cause. */
  readonly source?: SourceName;
  /** The absolute path of the file that is the cause. */
  readonly file?: string;
  /** From 1. */
  readonly line?: number;
  /** The file's packages or findings are missing from the result. `--allow-unchecked` accepts this. */
  readonly isUnread?: boolean;
  /** The command that would solve it. */
  readonly command?: string;
  /** Where to run the command, which is the root for a workspace's member. The file's folder by default. */
  readonly commandFolder?: string;
  /** The policy's `allowUnchecked` covers the unread file, so it fails nothing. */
  readonly isAllowed?: boolean;
}

/** Something that could not be read, fetched or checked. Plain data: only `describeProblem` turns it into text. */
export type Problem<Code extends ProblemCode = ProblemCode> = {
  [Each in Code]: ProblemBase & { readonly code: Each } & Readonly<Details[Each]>;
}[Code];

/** Plain text, without the file's name. */
export function describeProblem<Code extends ProblemCode>(problem: Problem<Code>): string {
  const messages: { [Each in ProblemCode]: (problem: Problem<Each>) => string } = MESSAGES;
  return messages[problem.code](problem);
}

/** A failure leaves a result incomplete. A note does not. */
export function isFailure({ severity }: Problem): boolean {
  return severity !== 'note';
}

/** The service refused the credentials or got none, so trying again would not help. */
export function needsSignIn(problem: Problem): boolean {
  const kind = 'failure' in problem ? problem.failure.kind : problem.code === 'origin-failed' && problem.kind;
  return kind === 'refused-token' || kind === 'not-signed-in';
}

/** "package.json:3: …", with the path as `showPath` gives it. */
export function describeProblemAt(problem: Problem, showPath: (file: string) => string): string {
  const { file, line } = problem;
  const place = file === undefined ? '' : `${showPath(file) || '.'}${line ? `:${line}` : ''}: `;
  return place + describeProblem(problem);
}
