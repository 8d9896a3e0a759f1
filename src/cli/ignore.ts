import path from 'node:path';
import type { Decision } from '../model/decisions';
import { LensError } from '../base/errors';
import { oneLine } from '../base/escape';
import type { LocatedFinding } from '../model/findings';
import { isFailure } from '../model/problems';
import { tryStat } from '../workspace/paths';
import { type Destination, findDestinations } from '../suppressions/destinations';
import { findIgnoreFiles } from '../suppressions/forPaths';
import { configuredAuthor } from '../workspace/git';
import { planSuppression } from '../suppressions/plan';
import { isWithin } from '../suppressions/scanners';
import { selectFindings } from '../suppressions/select';
import { notChanged, writeChanges } from '../workspace/writeFiles';
import { withEngine } from './engine';
import { scanProject } from './findings/project';
import type { SharedOptions } from './options';
import { displayPath, print, printJson, warnOfProblem } from './output';

interface Request {
  readonly id: string;
  readonly paths: readonly string[];
  readonly packageName: string | undefined;
  readonly decision: Decision;
}

/** Writes every file or none. Any failure is thrown, so that exit status 2 means that nothing was written. */
export async function ignore(request: Request, options: SharedOptions): Promise<void> {
  const { decision, paths } = request;
  const findings = await matchingFindings(request, options);
  const projects = [...new Set(paths.map(findProjectFolder))];
  const ignoreFiles = await findIgnoreFiles(projects, options);
  const roots = [...projects, process.cwd()];
  const found = await findDestinations({ findings, roots, ignoreFiles }, decision.resolution.kind);
  const author = decision.author ?? (await authorFor(found.destinations));
  const { changes, entries, notes } = await planSuppression(found, { ...decision, author });
  await writeChanges(changes, displayPath);

  for (const { file, id, expires } of entries) {
    await (options.json
      ? printJson({ file: displayPath(file), id })
      : print(oneLine(`${displayPath(file)}: added ${id}${expires ? `, until ${expires}` : ''}`)));
  }
  notes.forEach(warnOfProblem);
}

async function matchingFindings(
  { id, paths, packageName }: Request,
  options: SharedOptions,
): Promise<LocatedFinding[]> {
  const { findings, problems } = await withEngine(options, (engine) =>
    scanProject(engine, paths, options, { skipsVerdicts: true, isPlainList: true }),
  );
  const failures = problems.filter(isFailure);
  failures.forEach(warnOfProblem);
  const matching = selectFindings(findings, id, packageName);
  if (matching.length === 0) {
    const what = packageName === undefined ? id : `${id} in the package ${packageName}`;
    const caveat = failures.length > 0 ? ' Not everything could be checked.' : '';
    throw new LensError('not-found', `No finding matches ${what}, so nothing was written.${caveat}`);
  }
  return matching;
}

/** A folder is a project. A file belongs to the working folder's project, if it is below that. */
function findProjectFolder(given: string): string {
  const place = path.resolve(given);
  if (tryStat(place)?.isDirectory()) {
    return place;
  }
  return isWithin(process.cwd(), place) ? process.cwd() : path.dirname(place);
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
