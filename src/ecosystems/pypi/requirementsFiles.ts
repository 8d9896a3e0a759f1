import path from 'node:path';
import { LensError } from '../../base/errors';
import { indexBy } from '../../base/lists';
import { splitPath } from '../../base/paths';
import type { Entry, Listing } from '../dependency';
import { type ReadContext, Shared, type SharedParser } from '../readContext';
import { tryParse } from '../relatedFiles';
import { rulesOut } from '../requirements';
import { isDevExtra, isPreinstalled, pythonKey } from './pep508';
import { readRequirementsTxt } from './requirementsTxt';

export const REQUIREMENTS: SharedParser<Listing & { text: string }> = new Shared((text) => ({
  ...readRequirementsTxt(text),
  text,
}));

const FOLDER_NAME = /^(requirements(\.d)?|reqs)$/i;

/** A file for `pip install -r`, or an input of pip-compile. */
export function readRequirementsFile(text: string, context: ReadContext): Listing {
  const listing = readRequirementsTxt(text);
  const lacking = /\.in$/i.test(context.file) ? compareWithCompiled(listing, context) : undefined;
  return lacking ?? { ...listing, isForDevelopment: isForDevelopment(context.file) };
}

/** The folder of the project that a requirements file is for. */
export function findRequirementsOwner(file: string): string {
  const folders = splitPath(path.dirname(file)).slice(-3).reverse();
  const levels = folders.findIndex((name) => FOLDER_NAME.test(name)) + 1;
  return path.resolve(path.dirname(file), '../'.repeat(levels));
}

/** Those beside a project's manifest, and those in its folders for them. */
export function listRequirementsFiles(context: ReadContext, owner: string): string[] {
  const listBelow = (folder: string, depth: number): string[] =>
    context.list(folder).flatMap((name) => {
      const place = path.join(folder, name);
      return /\.txt$/i.test(name) ? place : depth > 0 ? listBelow(place, depth - 1) : [];
    });
  return context.list(owner).flatMap((name) => {
    const place = path.join(owner, name);
    return FOLDER_NAME.test(name) ? listBelow(place, 2) : /requirements.*\.txt$/i.test(name) ? place : [];
  });
}

/** Whether its name says that it is for tools, as `requirements-dev.txt` and `requirements/docs/base.txt` do. */
export function isForDevelopment(file: string): boolean {
  const words = splitPath(path.relative(findRequirementsOwner(file), file)).flatMap((name) =>
    name.split(/[-_.]/),
  );
  return words.some((word) => isDevExtra(word) || /^(ci|local)$/i.test(word));
}

/**
 * An input of pip-compile. The files that were compiled from it stand for it, so it keeps only what they lack.
 * Undefined if there are none.
 */
function compareWithCompiled({ entries }: Listing, context: ReadContext): Listing | undefined {
  const { dir, name: stem, base } = path.parse(context.file);
  const compiled = listRequirementsFiles(context, findRequirementsOwner(context.file)).flatMap((file) => {
    const read = tryParse(context, file, REQUIREMENTS);
    if (!read || read instanceof LensError) {
      return [];
    }
    const isIncluding = read.includes?.some((each) => path.basename(each.path) === base);
    const isNamed = read.text.match(/#.*/g)?.some((comment) => comment.split(/[\s/\\]/).includes(base));
    const hasSameStem = path.dirname(file) === dir && path.parse(file).name === stem;
    return !isIncluding && (hasSameStem || isNamed) ? [read] : [];
  });
  if (compiled.length === 0) {
    return undefined;
  }
  const pins = indexBy(
    compiled.flatMap((read) => read.entries),
    ({ name }) => [pythonKey(name)],
  );
  const isSatisfied = ({ name, source, mayBeUnlocked, requirement }: Entry): boolean =>
    source !== 'registry' ||
    (pins
      .get(pythonKey(name))
      ?.some(({ version }) => !version || !rulesOut('PyPI', requirement?.value ?? '', version)) ??
      (mayBeUnlocked === true || isPreinstalled(name)));
  // A file of constraints asks for nothing.
  const lacking = /constraint|override/i.test(stem) ? [] : entries.filter((entry) => !isSatisfied(entry));
  return {
    entries: lacking,
    listsAll: true,
    isUnrelated: lacking.length === 0,
    problems: lacking.slice(0, 1).map(({ name, span }) => ({
      code: 'lockfile-outdated',
      severity: 'warning',
      isUnread: true,
      name,
      lockedVersion: pins.get(pythonKey(name))?.[0]?.version ?? undefined,
      others: lacking.length - 1,
      command: 'pip-compile',
      span,
    })),
  };
}
