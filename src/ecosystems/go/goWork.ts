import path from 'node:path';
import { LensError } from '../../base/errors';
import type { Span } from '../../base/span';
import type { ListingProblem } from '../dependency';
import { type ReadContext, Shared, type SharedParser } from '../readContext';
import { foldersUpward, includeProblem, resolveFrom, tryParse } from '../relatedFiles';
import { type GoFile, parseGoFile } from './directives';

const GO_FILE: SharedParser<GoFile> = new Shared(parseGoFile);

/** What a `go.work` changes for one of its modules. */
export interface GoWorkspace {
  /** The paths of its modules, which are built from their folders. */
  readonly modules: readonly string[];
  /** The replacements of `go.work`, which win over a module's. */
  readonly own: GoFile['replacements'];
  /** Those of each module apply to all. */
  readonly ofMembers: GoFile['replacements'];
  readonly problems: readonly ListingProblem[];
}

const NO_WORKSPACE: GoWorkspace = { modules: [], own: new Map(), ofMembers: new Map(), problems: [] };

/** The nearest one above the `go.mod` being read, if it uses that module. */
export function findGoWorkspace(context: ReadContext, span: Span): GoWorkspace {
  const folder = foldersUpward(context).find((each) => context.list(each).includes('go.work'));
  const file = path.join(folder ?? '', 'go.work');
  const work = folder === undefined ? undefined : tryParse(context, file, GO_FILE);
  if (work instanceof LensError) {
    return { ...NO_WORKSPACE, problems: [includeProblem('go.work', work, span)] };
  }
  const files = work?.used.map((used) => resolveFrom(file, `${used}/go.mod`)) ?? [];
  if (!work || !files.includes(path.resolve(context.file))) {
    return NO_WORKSPACE;
  }
  const members: GoFile[] = [];
  const problems: ListingProblem[] = [];
  for (const member of files.filter((each) => each !== path.resolve(context.file))) {
    const read = tryParse(context, member, GO_FILE);
    if (read && !(read instanceof LensError)) {
      members.push(read);
    } else {
      problems.push(includeProblem(path.relative(path.dirname(file), member), read, span));
    }
  }
  return {
    modules: members.flatMap(({ module }) => module?.value ?? []),
    own: work.replacements,
    ofMembers: new Map(members.flatMap(({ replacements }) => [...replacements])),
    problems,
  };
}
