import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { indexBy } from '../../base/lists';
import { foldersUpFrom } from '../../workspace/paths';
import { runsUnknownCommand } from '../loaders';
import type { NamingContext, ProjectNames, SourceRules } from '../sourceRules';
import { findExtraUsers, guessModules, STANDARD_MODULES } from './modules';
import { pythonKey } from './pep508';
import { findRequirementsOwner } from './requirementsFiles';

/** Installers, type checkers and the standard library use these by themselves. */
const IMPLICIT = /^(?:pip|setuptools|wheel|tzdata|ipykernel|ipython|notebook|jupyter.*|types-.*|.*-stubs)$/;

/** In pyproject.toml or a Pipfile: a table or a list of dependencies, or a line that describes the project. */
const NOT_SETTINGS =
  /^\[[\w.-]*(?:dependencies|dependency-groups|packages|sources)\](?:\r?\n(?!\[).*)*|^[\w-]*dependencies\s*=\s*\[(?:"[^"]*"|'[^']*'|#.*|[^\]"'#])*\]|^(?:name|description|keywords)\s*=.*|^\s*#.*/gm;

/** What an installed distribution says of itself. */
interface Installed {
  readonly modules: readonly string[];
  readonly commands: readonly string[];
  readonly isPlugin: boolean;
  readonly requires: readonly string[];
}

export const PYPI_SOURCE: SourceRules = {
  language: 'python',
  findSourceFolder: (folder) => findRequirementsOwner(path.join(folder, 'requirements.txt')),
  readSettings: (file, text) =>
    /(?:\.toml|Pipfile|\.cfg)$/i.test(file) ? text.replace(NOT_SETTINGS, '') : '',
  readNames,
};

async function readNames(context: NamingContext): Promise<ProjectNames> {
  const { project, sourceFiles } = context;
  const installed = await readEnvironment(context);
  const keys = new Set(project.graph.nodes.map(({ name }) => pythonKey(name)));
  const listModules = (key: string): readonly string[] => {
    const { modules = [] } = installed.get(key) ?? {};
    // A guess gives way to the standard library, and to a distribution of that very name.
    const isFree = (module: string): boolean =>
      !STANDARD_MODULES.includes(module) && (pythonKey(module) === key || !keys.has(pythonKey(module)));
    return modules.length > 0 ? modules : guessModules(key).filter(isFree);
  };
  const users = indexBy([...installed, ...(await readLockedExtras(context))], ([, { requires }]) => requires);
  const files = new Set(sourceFiles);
  const isPackage = (folder: string): boolean => files.has(path.join(folder, '__init__.py'));
  const own = [...new Set(sourceFiles.flatMap(foldersUpFrom))]
    .filter((place) => place.length >= project.folder.length && !isPackage(path.dirname(place)))
    .map((place) => path.parse(place).name);
  const explained = new Set([...keys, ...[...installed.values()].flatMap(({ commands }) => commands)]);
  const hasUnknownCommand = await runsUnknownCommand(context, explained);

  return {
    known: [...new Set([...STANDARD_MODULES, ...own, ...[...keys].flatMap(listModules)])],
    findNames({ name }) {
      const key = pythonKey(name);
      const { commands = [], isPlugin = false } = installed.get(key) ?? {};
      return {
        imports: listModules(key),
        words: [key, ...commands],
        // A plugin is usually named after what loads it, as `pytest-cov` and `apache-airflow-providers-http` are.
        loadedBy: [
          ...findExtraUsers(key),
          ...(users.get(key) ?? []).map(([user]) => user),
          ...(installed.has(key) ? [] : [...key.matchAll(/-/g)].map(({ index }) => key.slice(0, index))),
        ],
        isImplicit:
          isPlugin ||
          IMPLICIT.test(key) ||
          (!installed.has(key) && (hasUnknownCommand || key.startsWith('pytest'))),
      };
    },
    isShadowed: (name, file) =>
      [project.folder, path.dirname(file)].some(
        (folder) =>
          !isPackage(folder) &&
          (files.has(path.join(folder, `${name}.py`)) || isPackage(path.join(folder, name))),
      ),
  };
}

/** Poetry's lockfile lists each package's extras, whether or not they were asked for. */
async function readLockedExtras({
  project,
  readText,
}: NamingContext): Promise<[string, Pick<Installed, 'requires'>][]> {
  const lockfile = project.files.find((file) => path.basename(file) === 'poetry.lock');
  return (lockfile ? await readText(lockfile) : '').split('[[package]]').map((entry) => {
    const extras = entry.split('[package.extras]')[1]?.replace(/^(?:dev|doc|test|lint).*/gm, '') ?? '';
    const requires = [...extras.matchAll(/[[ ]"([\w.-]+)/g)].map(([, name = '']) => pythonKey(name));
    return [pythonKey(/^name = "(.*)"/m.exec(entry)?.[1] ?? ''), { requires }];
  });
}

const list = (...parts: string[]): Promise<string[]> => readdir(path.join(...parts)).catch(() => []);

/** The distributions of the virtual environments in the project's folder, by their normalized names. */
async function readEnvironment({ project, readText }: NamingContext): Promise<Map<string, Installed>> {
  const installed = new Map<string, Installed>();
  for (const name of await list(project.folder)) {
    const root = path.join(project.folder, name);
    if (!(await readText(root, 'pyvenv.cfg'))) {
      continue;
    }
    const libraries = ['Lib', ...(await list(root, 'lib')).map((version) => path.join('lib', version))];
    for (const folder of libraries.map((library) => path.join(root, library, 'site-packages'))) {
      for (const info of (await list(folder)).filter((each) => /\.(?:dist|egg)-info$/.test(each))) {
        const read = (file: string): Promise<string> => readText(folder, info, file);
        installed.set(pythonKey(info.replace(/-.*/, '')), await readDistribution(read));
      }
    }
  }
  return installed;
}

async function readDistribution(read: (file: string) => Promise<string>): Promise<Installed> {
  const [record = '', topLevel = '', entryPoints = '', metadata = ''] = await Promise.all(
    ['RECORD', 'top_level.txt', 'entry_points.txt', 'METADATA'].map(read),
  );
  const files = new Set(record.match(/^[\w/]+(?=(?:\.[\w-]+)?\.(?:py|so|pyd),)/gm));
  // Several distributions share a namespace such as `google`, which has no `__init__.py`.
  const modules = [...files].map((file) => {
    const parts = file.split('/');
    const top = parts.findIndex((_, at) => files.has([...parts.slice(0, at + 1), '__init__'].join('/')));
    return parts.slice(0, top < 0 ? undefined : top + 1).join('.');
  });
  const groups = entryPoints.split(/^\[/m).slice(1);
  const scripts = groups.filter((group) => /^(?:console|gui)_scripts/.test(group));
  const requires =
    metadata.match(/^Requires-Dist:(?!.*extra\s*==\s*.(?:dev|doc|test|lint))\s*[\w.-]+/gm) ?? [];
  return {
    modules: modules.length > 0 ? [...new Set(modules)] : (topLevel.match(/\S+/g) ?? []),
    commands: scripts.flatMap((group) => group.match(/^[\w.-]+(?=\s*=)/gm) ?? []),
    isPlugin: groups.length > scripts.length || /^[^/\n]+\.pth,/m.test(record),
    requires: requires.map((line) => pythonKey(line.replace(/.*:\s*/, ''))),
  };
}
