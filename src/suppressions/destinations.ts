import path from 'node:path';
import { memoize, uniq, uniqBy } from 'es-toolkit';
import type { TriageResolution } from '../model/decisions';
import type { LocatedFinding } from '../model/findings';
import { indexBy } from '../base/lists';
import type { SuppressionRules } from '../model/policy';
import type { Problem } from '../model/problems';
import { modifiedAt } from '../workspace/readFile';
import { isInside, resolveLinks, withinTest } from '../workspace/paths';
import { notChanged } from '../workspace/writeFiles';
import { type Choice, chooseScannerFiles, chooseVexDocument, createLookUps } from './chooseFiles';
import { type IgnoreFileName, isUnreadUtf16 } from './ignoreFiles';
import { type Kind, KINDS } from './kinds';
import { packageLabel } from './packages';
import { enclosingRoot, findingFiles, ignoreFileHome } from './scanners';

/** Findings to suppress, and the project around them. Plain data, so it can be sent to a worker. */
export interface DestinationChoice {
  /** Each needs a file or a report. */
  readonly findings: readonly LocatedFinding[];
  readonly ignoreFiles: readonly IgnoreFileName[];
  /** The top folders of the projects. */
  readonly roots: readonly string[];
  readonly rules?: SuppressionRules;
}

/** A file that a decision is written to. */
export interface Destination extends Choice {
  readonly exists: boolean;
  readonly kind: Pick<Kind, 'tool' | 'hasScope' | 'hasExpiry'>;
}

export interface Destinations {
  readonly destinations: readonly Destination[];
  /** What can't be written anywhere. */
  readonly notes: readonly Problem[];
}

/** The ignore file of every scanner that reported the findings, and the project's OpenVEX document. */
export async function findDestinations(
  selection: DestinationChoice,
  kind?: TriageResolution['kind'],
): Promise<Destinations> {
  const choices: Choice[] = [];
  const notes: Problem[] = [];
  const lookUps = createLookUps();
  const ignoreFilesOf = memoize((root: string) =>
    selection.ignoreFiles.filter((each) => isInside(each.file, root) || isInside(root, ignoreFileHome(each))),
  );
  for (const finding of selection.findings) {
    const [place = ''] = findingFiles(finding);
    const root = enclosingRoot(place, selection.roots) ?? path.dirname(place);
    const context = { ...lookUps, finding, root, rules: selection.rules, ignoreFiles: ignoreFilesOf(root) };
    const own = [
      ...(await chooseScannerFiles(context, notes)),
      ...(kind ? await chooseVexDocument(context, kind, notes) : []),
    ];
    const developmentOnly = finding.usage.dev
      ? packageLabel(finding.packageName, finding.version)
      : undefined;
    choices.push(
      ...own.map((choice) => ({
        ...choice,
        targets: choice.targets.map((target) => ({ ...target, developmentOnly })),
      })),
    );
  }
  uniq(choices.map(({ file }) => file)).forEach((file) => refuseForeignLink(file, selection.roots));
  // Several projects can link to one shared file.
  const realFile = memoize(resolveLinks);
  const byFile = indexBy(choices, ({ file }) => [realFile(file)]);
  const firstChoices = uniqBy(choices, ({ file }) => realFile(file));
  const destinations = firstChoices.map(async (first) => ({
    ...first,
    kind: KINDS[first.format],
    note: (await encodingNote(first)) ?? first.note,
    exists: (await modifiedAt(first.file)) !== undefined,
    targets: byFile.get(realFile(first.file))?.flatMap(({ targets }) => targets) ?? [],
  }));
  return { destinations: await Promise.all(destinations), notes };
}

async function encodingNote(name: IgnoreFileName): Promise<Problem | undefined> {
  const [{ file }, { tool }] = [name, KINDS[name.format]];
  return (await isUnreadUtf16(name))
    ? { code: 'ignore-file-needs-utf8', severity: 'note', file, tool }
    : undefined;
}

/** A repository's link must not make us add a report's text to a file such as `~/.bashrc`. */
function refuseForeignLink(file: string, roots: readonly string[]): void {
  const target = resolveLinks(file);
  const isSharedCopy = path.basename(target).toLowerCase() === path.basename(file).toLowerCase();
  if (!isSharedCopy && !withinTest(roots)(file)) {
    throw notChanged(file, 'It is a link to a file outside the project that has another name.');
  }
}
