import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import { append } from '../../base/lists';
import type { ReadContext } from '../readContext';
import type { Entry, Listing } from '../dependency';
import { exactIntervalVersion } from '../intervals';
import { checkDependencyCount } from '../limits';
import { toRequirement, type VariableValue } from '../variables';
import { Evaluation } from './evaluation';
import { type MsbuildFile, parseMsbuildFile } from './msbuildFile';

/** A project is evaluated once for each. Real ones have under 15. */
const MAX_FRAMEWORKS = 30;

/** An item for one package, with the metadata that `Update` has changed. */
interface Package extends Pick<Entry, 'span' | 'mayBeUnlocked'> {
  readonly name: string;
  readonly metadata: ReadonlyMap<string, VariableValue>;
}

/** Reads a C#, F# or Visual Basic project, with the files that it imports. */
export function readProjectFile(text: string, context: ReadContext): Listing {
  const listing = evaluate(parseMsbuildFile(text, context.file), context, references);
  return { ...listing, projectName: path.parse(context.file).name };
}

/** Reads `Directory.Packages.props` and its like for what they declare themselves. */
export function readSharedFile(text: string, context: ReadContext): Listing {
  const shared = parseMsbuildFile(text, context.file);
  const ownSpans = new Set(shared.statements.flatMap((each) => (each.kind === 'item' ? [each.span] : [])));
  const { entries, problems } = evaluate(shared, context, (evaluation, file) => [
    ...references(evaluation, file),
    // Only the projects tell whether they use a central version, and how.
    ...[...collectPackages(evaluation, 'packageversion').values()]
      .flat()
      .map((each) => ({ ...referenceEntry(each, each.metadata.get('version'), file), direct: null })),
  ]);
  const lockedIn: Entry['lockedIn'] = {
    below: path.dirname(context.file),
    formats: ['packages.lock.json', 'project.assets.json'],
  };
  const own = entries.filter(({ span }) => ownSpans.has(span)).map((entry) => ({ ...entry, lockedIn }));
  return { entries: own, problems, isUnrelated: ownSpans.size === 0 };
}

function evaluate(
  project: MsbuildFile,
  context: ReadContext,
  listEntries: (evaluation: Evaluation, file: string) => Entry[],
): Listing {
  const general = new Evaluation(context, project);
  const frameworks = namesIn(general.property('TargetFrameworks'));
  const isKnown = frameworks.length <= MAX_FRAMEWORKS && frameworks.every((each) => !each.includes('$'));
  const evaluations =
    frameworks.length > 0 && isKnown
      ? frameworks.map((each) => new Evaluation(context, project, each))
      : [general];
  const entries = evaluations.flatMap((evaluation) => listEntries(evaluation, context.file));
  return {
    entries: uniqBy(entries, ({ name, span, version }) => `${name} ${span.start} ${version}`),
    problems: general.problems,
    isProgram: evaluations.some(({ hasUnknownImport }) => hasUnknownImport),
  };
}

function references(evaluation: Evaluation, file: string): Entry[] {
  const central = collectPackages(evaluation, 'packageversion');
  const referenced = collectPackages(evaluation, 'packagereference');
  const isTest =
    /^true$/i.test(evaluation.property('IsTestProject')) || referenced.has('microsoft.net.test.sdk');
  let count = 0;
  const entries = [...referenced].flatMap(([key, packages]) =>
    packages.flatMap((reference) => {
      const { metadata } = reference;
      const own = [metadata.get('versionoverride'), metadata.get('version')].find((each) => each?.text);
      const versions = own
        ? [own]
        : (central.get(key)?.map((each) => each.metadata.get('version')) ?? [undefined]);
      checkDependencyCount((count += versions.length));
      const dev = isTest || /^all$/i.test(metadata.get('privateassets')?.text ?? '');
      return versions.map((version) => ({ ...referenceEntry(reference, version, file), dev }));
    }),
  );
  const global = [...collectPackages(evaluation, 'globalpackagereference').values()].flat();
  // A DLL that is checked in may be a copy of the package with its name. NuGet fills the `packages` folder.
  const copies = [...collectPackages(evaluation, 'reference').values()]
    .flat()
    .filter(({ metadata }) => !/^$|\bpackages[\\/]/i.test(metadata.get('hintpath')?.text ?? ''))
    .map(({ name, span }): Entry => ({
      name: name.replace(/,.*/s, ''),
      version: null,
      span,
      source: 'workspace',
    }));
  return [
    ...entries,
    ...copies,
    ...global.map((each) => ({ ...referenceEntry(each, each.metadata.get('version'), file), dev: true })),
  ];
}

/** By name in lower case. A name has several if their conditions can't be decided. */
function collectPackages(evaluation: Evaluation, type: string): Map<string, Package[]> {
  const packages = new Map<string, Package[]>();
  let updates = 0;
  for (const item of evaluation.items.filter((each) => each.type === type)) {
    const holds = evaluation.holds(item.conditions);
    const metadata = [...item.metadata].map(([name, value]) => [name, evaluation.expand(value)] as const);
    const targets = (operation: string): string[] =>
      holds === false ? [] : namesIn(metadata.find(([name]) => name === operation)?.[1].text ?? '');
    for (const name of targets('include')) {
      append(packages, name.toLowerCase(), {
        name,
        span: item.span,
        metadata: new Map(metadata),
        mayBeUnlocked: !holds,
      });
    }
    for (const key of targets('update').map((name) => name.toLowerCase())) {
      const before = packages.get(key) ?? [];
      checkDependencyCount((updates += before.length));
      const after = before.map((each) => ({ ...each, metadata: new Map([...each.metadata, ...metadata]) }));
      packages.set(key, holds ? after : [...before, ...after.slice(0, 1)]);
    }
    for (const name of holds ? targets('remove') : []) {
      packages.delete(name.toLowerCase());
    }
  }
  return packages;
}

function namesIn(list: string): string[] {
  return list
    .split(';')
    .map((name) => name.trim())
    .filter(Boolean);
}

function referenceEntry(
  { name, span, mayBeUnlocked }: Package,
  version: VariableValue | undefined,
  file: string,
): Entry {
  // NuGet takes the lowest version that a range allows. `1.2` itself is short for `[1.2,)`.
  const lowest = version?.text.replace(/^\[([^,]+),.*/, '$1').trim() ?? '';
  return {
    name,
    version: /^[\w.-]+$/.test(name) ? exactIntervalVersion(lowest) : null,
    span,
    source: 'registry',
    mayBeUnlocked,
    requirement: toRequirement(version, file),
  };
}
