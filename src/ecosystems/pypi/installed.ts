import path from 'node:path';
import { LensError } from '../../base/errors';
import type { Span } from '../../base/span';
import type { Entry, Listing, Reader } from '../dependency';
import type { ReadContext } from '../readContext';
import { tryParse } from '../relatedFiles';
import { rulesOut } from '../requirements';
import { versionKey } from '../versions';
import { findEnvironment, type InstalledPackage, type PythonEnvironment, readExtras } from './environment';
import { isPreinstalled, pythonKey } from './pep508';
import {
  findRequirementsOwner,
  isForDevelopment,
  listRequirementsFiles,
  REQUIREMENTS,
} from './requirementsFiles';

/** A lockfile says what will be installed, so it wins over what happens to be installed now. */
const LOCKFILE = /^((poetry|uv|pdm|Pipfile|requirements.*)\.lock|pylock\..*toml)$/i;

/**
 * Adds what the project's virtual environment has installed for a manifest. If that is all that the manifest
 * asks for, at versions that it allows, the list is complete.
 */
export function withInstalledPackages(read: Reader): Reader {
  return (text, context) => {
    const listing = read(text, context);
    const owner = findRequirementsOwner(context.file);
    const needsProof = !listing.listsAll && listing.entries.length > 0;
    const environment = needsProof ? findEnvironment(context, owner) : undefined;
    if (!environment || context.list(owner).some((name) => LOCKFILE.test(name))) {
      return listing;
    }
    const neighbors = readNeighbors(context, owner);
    return neighbors ? addInstalled(listing, text, environment, neighbors) : listing;
  };
}

/** The other requirements files of the same environment. */
interface Neighbors {
  readonly entries: readonly Entry[];
  /** The file being read is the one to list what was installed by hand. */
  readonly isFirst: boolean;
}

/** Undefined for a file that only limits versions, or whose packages a `requirements.txt` beside it pins. */
function readNeighbors(context: ReadContext, owner: string): Neighbors | undefined {
  const files = listRequirementsFiles(context, owner).flatMap((file) => {
    const read = tryParse(context, file, REQUIREMENTS);
    return read && !(read instanceof LensError) && read.entries.length > 0 ? [{ ...read, file }] : [];
  });
  const constraints = files.flatMap(({ file, includes = [] }) =>
    includes.flatMap((each) => (each.isConstraint ? path.resolve(path.dirname(file), each.path) : [])),
  );
  const installing = files.filter(({ file }) => !constraints.includes(file));
  const isListed = installing.some(({ file }) => file === context.file);
  const hasPins = installing.some(({ file }) => file === path.join(owner, 'requirements.txt'));
  if (constraints.includes(context.file) || (hasPins && !isListed && !/\.(txt|in)$/i.test(context.file))) {
    return undefined;
  }
  const first = installing.find(({ file }) => !isForDevelopment(file)) ?? installing[0];
  return {
    entries: installing.flatMap(({ file, entries }) => (file === context.file ? [] : entries)),
    isFirst: !first || first.file === context.file,
  };
}

function addInstalled(
  listing: Listing,
  text: string,
  { packages, isWhole }: PythonEnvironment,
  neighbors: Neighbors,
): Listing {
  const published = listing.entries.filter(({ source }) => source !== 'workspace');
  const findInstalled = ({ name, version, requirement }: Entry): InstalledPackage | undefined => {
    const found = packages.get(pythonKey(name));
    // A local label, as in `2.1+cpu`, still matches a pin.
    const [pin, actual] = [version, found?.version].map(
      (each) => each && versionKey('PyPI', each.replace(/\+.*/, '')),
    );
    const isAllowed = version
      ? pin === actual
      : !rulesOut('PyPI', requirement?.value ?? '', found?.version ?? '');
    return isAllowed ? found : undefined;
  };
  const own = new Closure(packages);
  for (const entry of published.filter(findInstalled)) {
    own.add(pythonKey(entry.name), readExtras(text, entry.span.end), entry.span);
  }
  const isSatisfied = (entry: Entry): boolean =>
    findInstalled(entry) !== undefined ||
    (!packages.has(pythonKey(entry.name)) && (entry.mayBeUnlocked === true || isPreinstalled(entry.name)));
  const listsAll = isWhole && own.isClosed && own.reached.size > 0 && published.every(isSatisfied);

  const top = { start: 0, end: 0 };
  const others = new Closure(packages);
  neighbors.entries.forEach(({ name }) => others.add(pythonKey(name), [], top));
  const byHand = neighbors.isFirst
    ? [...packages.keys()].filter(
        (key) => !own.reached.has(key) && !others.reached.has(key) && !isPreinstalled(key),
      )
    : [];
  const named = new Set(
    [...listing.entries, ...neighbors.entries.filter((each) => each.version && findInstalled(each))].map(
      ({ name }) => pythonKey(name),
    ),
  );
  const added = [...own.reached.keys(), ...byHand].flatMap((key): Entry[] => {
    const [found, reached] = [packages.get(key), own.reached.get(key)];
    if (!found || named.has(key)) {
      return [];
    }
    const { version, source } = found;
    const needs = own.listNeeds(key);
    return [
      {
        name: key,
        version,
        source,
        span: reached?.span ?? top,
        direct: reached ? false : null,
        keys: [key],
        needs,
      },
    ];
  });
  const needed = new Set([...own.reached.values()].flatMap(({ needs }) => [...needs]));
  const declared = listing.entries.map((entry): Entry => {
    const key = pythonKey(entry.name);
    const installed = listsAll && entry.source === 'registry' ? findInstalled(entry) : undefined;
    return {
      ...entry,
      version: entry.version ?? installed?.version ?? null,
      direct: entry.direct !== null || !needed.has(key) || null,
      keys: [...(entry.keys ?? []), key],
      needs: own.listNeeds(key),
    };
  });
  return { ...listing, entries: [...declared, ...added], listsAll };
}

/** The installed packages that some requirements lead to. */
class Closure {
  /** Each with the span of the first requirement that leads to it. */
  readonly reached = new Map<string, { span: Span; needs: Set<string> }>();
  /** Each requirement of these is installed, at a version that it allows. */
  isClosed = true;
  private readonly followed = new Set<string>();

  constructor(private readonly packages: PythonEnvironment['packages']) {}

  add(first: string, firstExtras: readonly string[], span: Span): void {
    const queue = [{ key: first, extras: firstExtras }];
    for (const { key, extras } of queue) {
      const node = this.reached.get(key) ?? { span, needs: new Set<string>() };
      this.reached.set(key, node);
      const wanted = [undefined, ...extras].filter((extra) => !this.followed.has(`${key} ${extra}`));
      wanted.forEach((extra) => this.followed.add(`${key} ${extra}`));
      const requirements = this.packages
        .get(key)
        ?.requirements.filter(({ forExtra }) => wanted.includes(forExtra));
      for (const requirement of requirements ?? []) {
        const found = this.packages.get(requirement.key);
        const isMet = found
          ? !rulesOut('PyPI', requirement.range, found.version)
          : isPreinstalled(requirement.key);
        this.isClosed &&= isMet || requirement.isConditional;
        if (found) {
          node.needs.add(requirement.key);
          queue.push(requirement);
        }
      }
    }
  }

  listNeeds(key: string): Entry['needs'] {
    return [...(this.reached.get(key)?.needs ?? [])].map((each) => ({ key: each }));
  }
}
