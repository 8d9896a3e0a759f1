import path from 'node:path';
import { lineFinder } from '../../../base/span';
import { itemsAt, stringAt } from '../../../syntax/tree';
import type { Entry } from '../../dependency';
import { hasFormat, toolCommand, updating } from '../../managers';
import type { PackageManager, Parent, Pin, Upgrade } from '../../packageManager';
import type { RemovableOverride } from '../../trialTool';
import { pythonKey, readPep508 } from '../pep508';
import { findPins, findPyproject, overrideRange, satisfiesPython, toOverride } from './python';
import { resolveWithUv, UV_TRIAL } from './lockTools';

type PythonProject = Pick<Upgrade, 'project' | 'source'>;

const OVERRIDES = ['tool', 'uv', 'override-dependencies'];
const CONSTRAINTS = ['tool', 'uv', 'constraint-dependencies'];

export const uv: PackageManager = {
  name: 'uv',
  handles: hasFormat('uv.lock'),
  resolve: resolveWithUv,
  trial: { ...UV_TRIAL, listOverrides },
  // With the version in the command, uv moves a parent that rules it out, or else fails.
  ...updating(({ name, to }) => toolCommand('uv lock', `--upgrade-package=${name}>=${to}`)),
  satisfies: satisfiesPython,
  findRanges: findInstalledRanges,
  assumesAllowed: () => true,
  findConstraints: (upgrade) => listedPins(upgrade, CONSTRAINTS),
  findOverrides: (upgrade) => listedPins(upgrade, OVERRIDES).map((pin) => toOverride(upgrade, pin)),
  override(upgrade) {
    const value = upgrade.name + overrideRange(upgrade);
    return { edits: [{ kind: 'toml-item', file: findPyproject(upgrade), keys: OVERRIDES, value }] };
  },
};

/** The requirements in one of the lists of uv's settings. */
function readList(where: PythonProject, keys: readonly string[]): (Entry & { item: string })[] {
  const file = findPyproject(where);
  const text = where.project.readText(file) ?? '';
  return itemsAt(where.project.readTree(file), ...keys).flatMap((node) => {
    const entry = readPep508(text.slice(node.start, node.end), node.start);
    return entry?.requirement ? { ...entry, item: stringAt(node) ?? '' } : [];
  });
}

function listedPins(upgrade: Upgrade, keys: readonly string[]): Pin[] {
  return findPins(upgrade.name, findPyproject(upgrade), readList(upgrade, keys));
}

function listOverrides(where: PythonProject): RemovableOverride[] {
  const file = findPyproject(where);
  const findLine = lineFinder(where.project.readText(file) ?? '');
  return readList(where, OVERRIDES).map(({ name, item, span }) => ({
    name,
    removal: { kind: 'remove-toml-item', file, keys: OVERRIDES, value: item },
    line: findLine(span.start),
  }));
}

/** The lockfile has no ranges, but a parent in the project's virtual environment does. */
function findInstalledRanges({ project, source, name, findCopies }: Upgrade, parent: Parent): string[] {
  const lib = path.join(path.dirname(source.file), '.venv', 'lib');
  const sites = [
    path.join(lib, '..', 'Lib', 'site-packages'),
    ...project.list(lib).map((python) => path.join(lib, python, 'site-packages')),
  ];
  const wanted = pythonKey(`${parent.name}-${parent.version ?? ''}.dist-info`);
  const [metadata = ''] = sites.flatMap((site) =>
    project
      .list(site)
      .filter((folder) => pythonKey(folder) === wanted)
      .map((folder) => project.readText(path.join(site, folder, 'METADATA'))),
  );
  const needs = [...metadata.matchAll(/^Requires-Dist:(.*)/gm)].flatMap(
    ([, line = '']) => readPep508(line, 0) ?? [],
  );
  // Of several ranges for different platforms or extras, those for other versions than the locked one don't apply.
  const locked = findCopies(name).flatMap(({ version }) => version ?? []);
  return findPins(name, '', needs)
    .map(({ requirement }) => requirement.value)
    .filter((range) => locked.some((version) => satisfiesPython(range, version)));
}
