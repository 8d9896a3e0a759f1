import path from 'node:path';
import {
  type Decision,
  defaultExpiry,
  explainLateExpiry,
  isReason,
  type Justification,
  NEVER,
  REASON_HINT,
} from '../model/decisions';
import type { SuppressionRules } from '../model/policy';
import { strictestRules } from '../suppressions/objections';
import { LensError } from '../base/errors';
import { oneLine } from '../base/escape';
import { indexBy } from '../base/lists';
import { packageNameKey } from '../ecosystems/names';
import { isSourceProblem } from '../model/answer';
import { isCounted, isSuppressible, type LocatedFinding, reportedIds } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import { isCveId } from '../model/ids';
import { isFailure, type Problem } from '../model/problems';
import type { SourceName } from '../model/sources';
import { sourcesNeededBy } from '../query/facts';
import { parseFindingQuery } from '../query/parse';
import { matchingFindings } from '../scan/search';
import { isInside, tryStat } from '../workspace/paths';
import { type Destination, findDestinations } from '../suppressions/destinations';
import { findIgnoreFiles } from '../suppressions/forPaths';
import { configuredAuthor } from '../workspace/git';
import { type PlannedEntry, planSuppression } from '../suppressions/plan';
import { normalId } from '../suppressions/read';
import { notChanged, retryIfChanged, writeChanges } from '../workspace/writeFiles';
import { withEngine } from './engine';
import { scanProject } from './findings/project';
import type { SharedOptions } from './options';
import { displayPath, print, printJson, warnOfProblem } from './output';
import { withPolicies } from './policy';
import { asksUsage } from '../query/facts';

export interface IgnoreOptions {
  readonly reason: string;
  readonly query?: string;
  readonly until?: string;
  readonly package?: string;
  readonly allPackages?: boolean;
  readonly notAffected?: Justification;
  readonly fixPlanned?: boolean;
  readonly author?: string;
}

/** Writes every file or none. Any failure is thrown, so that exit status 2 means that nothing was written. */
export async function ignore(
  words: readonly string[],
  own: IgnoreOptions,
  given: SharedOptions,
): Promise<void> {
  const { query } = own;
  const { ids, paths } = splitWords(words, query);
  const options = await withPolicies(given, paths);
  const list = await withEngine(options, async (engine) => {
    const overrides = query === undefined ? { skipsVerdicts: true, isPlainList: true } : {};
    const findsUsage = asksUsage(parseFindingQuery(query ?? ''));
    return matchingFindings(
      await scanProject(engine, paths, options, { ...overrides, findsUsage }),
      query ?? '',
    );
  });
  const findings = chooseFindings(list, ids, own);
  const rules = strictestRules(findings, options.policies);
  const decision = readDecision(own, rules);
  const projects = [...new Set(paths.map(findProjectFolder))];
  const roots = [...projects, process.cwd()];

  const { entries, notes } = await retryIfChanged(async () => {
    const ignoreFiles = await findIgnoreFiles(projects, options);
    const found = await findDestinations({ findings, roots, ignoreFiles, rules }, decision.resolution.kind);
    const author = decision.author ?? (await authorFor(found.destinations));
    const plan = await planSuppression(found, { ...decision, author });
    await writeChanges(plan.changes, displayPath);
    return plan;
  });
  for (const entry of entries) {
    await (options.json
      ? printJson({ file: displayPath(entry.file), id: entry.id, renewed: entry.isRenewed })
      : print(oneLine(describeEntry(entry))));
  }
  notes.forEach(warnOfProblem);
}

/** A scanner's own id can look like anything, so a word is an id unless it is written as a path or exists. */
function splitWords(words: readonly string[], query: string | undefined): { ids: string[]; paths: string[] } {
  const isId = (word: string, index: number): boolean =>
    (index === 0 && query === undefined) || isCveId(normalId(word)) || !(tryStat(word) ?? /[\\/]/.test(word));
  const [ids, paths] = [words.filter(isId), words.filter((word, index) => !isId(word, index))];
  const missing = paths.find((given) => !tryStat(given));
  if (missing !== undefined) {
    throw new LensError('not-found', `${missing} does not exist, so nothing was written.`);
  }
  if (query === undefined ? ids.length === 0 : ids.length > 0) {
    const cause = ids[0] === undefined ? '' : `${ids[0]} is not a file or a folder. `;
    throw new LensError('bad-input', `${cause}Give either the ids of the findings, or --query.`);
  }
  return { ids, paths: paths.length > 0 ? paths : ['.'] };
}

/** Fails unless every id, or the query, has a finding. */
function chooseFindings(
  list: FindingsList,
  ids: readonly string[],
  { query, package: packageName }: IgnoreOptions,
): LocatedFinding[] {
  const failures = list.problems.filter(isFailure);
  failures.forEach(warnOfProblem);
  // `-verdict:exploited` would match an exploited finding while that list is unavailable.
  const needed = query === undefined ? [] : sourcesNeededBy(parseFindingQuery(query));
  if (failures.some((problem) => problemSources(problem).some((source) => needed.includes(source)))) {
    throw new LensError('unreachable', 'The query needs data that is unavailable, so nothing was written.');
  }
  const candidates = list.findings.filter(
    (finding) => isSuppressible(finding) && (packageName === undefined || hasPackage(finding, packageName)),
  );
  const byId = indexBy(candidates, (finding) => reportedIds(finding).map((id) => id.toLowerCase()));
  const groups: [string, LocatedFinding[]][] =
    query === undefined
      ? ids.map((id) => [id, byId.get(normalId(id).toLowerCase()) ?? []])
      : [['the query', candidates.filter(isCounted)]];
  const unmatched = groups.flatMap(([name, { length }]) => (length === 0 ? name : []));
  if (unmatched.length > 0) {
    const what = unmatched.join(', ') + (packageName === undefined ? '' : ` in the package ${packageName}`);
    const caveat = failures.length > 0 ? ' Not everything could be checked.' : '';
    throw new LensError('not-found', `No finding matches ${what}, so nothing was written.${caveat}`);
  }
  return [...new Set(groups.flatMap(([, findings]) => findings))];
}

/** Fails if the policy would not let the decision count. */
function readDecision(own: IgnoreOptions, { maxDays, requireReason }: SuppressionRules): Decision {
  const { reason, allPackages, notAffected, fixPlanned, author } = own;
  const until = own.until ?? (notAffected && maxDays === undefined ? NEVER : defaultExpiry(maxDays));
  const expires = until === NEVER ? null : until;
  const refusal = requireReason && !isReason(reason) ? REASON_HINT : explainLateExpiry(expires, maxDays);
  if (refusal) {
    throw new LensError('bad-input', `${refusal} Nothing was written.`);
  }
  return {
    resolution: notAffected
      ? { kind: 'not-affected', justification: notAffected }
      : { kind: fixPlanned ? 'fix-planned' : 'risk-accepted' },
    reason,
    expires,
    scope: allPackages ? 'all' : 'package',
    author,
  };
}

function problemSources(problem: Problem): SourceName[] {
  return isSourceProblem(problem) ? [problem.source, ...(problem.others ?? [])] : [];
}

function hasPackage({ packageName, ecosystem, matches }: LocatedFinding, wanted: string): boolean {
  const names = [packageName, ...matches.map(({ name }) => name)];
  return names.some((name) => name && packageNameKey(ecosystem, name) === packageNameKey(ecosystem, wanted));
}

function describeEntry({ file, id, expires, isRenewed }: PlannedEntry): string {
  const subject = expires ? `${id}, until ${expires}` : id;
  const change = isRenewed
    ? `renewed ${subject}; its earlier reason and comments were kept`
    : `added ${subject}`;
  return `${displayPath(file)}: ${change}`;
}

/** A folder is a project. A file belongs to the working folder's project, if it is below that. */
function findProjectFolder(given: string): string {
  const place = path.resolve(given);
  if (tryStat(place)?.isDirectory()) {
    return place;
  }
  return isInside(place, process.cwd()) ? process.cwd() : path.dirname(place);
}

async function authorFor(destinations: readonly Destination[]): Promise<string | undefined> {
  const document = destinations.find(({ needsAuthor }) => needsAuthor);
  const author = document && (await configuredAuthor(path.dirname(document.file)));
  if (document && !author) {
    throw notChanged(
      displayPath(document.file),
      "It needs an author. Give --author, or set git's user.name.",
    );
  }
  return author;
}
