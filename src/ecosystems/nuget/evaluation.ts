import path from 'node:path';
import picomatch from 'picomatch';
import { LensError } from '../../base/errors';
import type { Span } from '../../base/span';
import type { ReadContext } from '../readContext';
import type { ListingProblem } from '../dependency';
import { MAX_INCLUDED_FILES } from '../limits';
import { cycleProblem, foldersUpward, includeProblem, resolveFrom, tryParse } from '../relatedFiles';
import { type VariableValue, Variables } from '../variables';
import { combine, evaluateCondition } from './conditions';
import { type Import, type Item, type MsbuildFile, MSBUILD_FILE, type Property } from './msbuildFile';

/** `GetPathOfFileAbove` and `GetDirectoryNameOfFileAbove`, with which a file imports the next one of its name. */
const FILE_ABOVE = /OfFileAbove\(.*?([\w.-]+\.(?:props|targets))/i;

const MAX_PATH_LENGTH = 1000;

/** The properties for the folders of the SDK, of Visual Studio and of packages. */
const TOOL_FOLDER = /^\$\((?:MSBuild|VS|VisualStudio|Microsoft|NuGet|Pkg|\w*TargetsPath\))/i;

/** The functions that only join the parts of a path. */
const JOINED_PATH =
  /\$\(\[(?:MSBuild|System\.IO\.Path)\]::(NormalizeDirectory|NormalizePath|GetFullPath|Combine)\(([^$()]*)\)\)/gi;

/** Evaluates a project's properties and imports as MSBuild does, for one target framework. */
export class Evaluation {
  /** Each with its place in the file being read: its own, or else that of the import that leads to it. */
  readonly items: Item[] = [];
  readonly problems: ListingProblem[] = [];
  /** An import could not be followed, so the project may have more references. */
  hasUnknownImport = false;
  private readonly properties = new Map<string, VariableValue>();
  private readonly variables = new Variables(/\$\(([\w-]+)\)/g, (name) =>
    this.properties.get(name.toLowerCase()),
  );
  private readonly imported = new Set<string>();
  /** The file being evaluated, and those that lead to it. */
  private readonly chain: string[] = [];

  constructor(
    private readonly context: ReadContext,
    private readonly project: MsbuildFile,
    private readonly framework?: string,
  ) {
    const { name, dir } = path.parse(project.file);
    this.properties.set('msbuildprojectname', { text: name }).set('msbuildprojectdirectory', { text: dir });
    if (framework) {
      this.properties.set('targetframework', { text: framework });
    }
    this.imported.add(project.file);
    this.importNearest('Directory.Build.props');
    this.importNearest('Directory.Packages.props');
    this.run(project, undefined);
    this.importNearest('Directory.Build.targets');
  }

  expand(value: VariableValue): VariableValue {
    const expanded = this.variables.expand(value);
    const text = expanded.text.replace(JOINED_PATH, (_, name: string, list: string) => {
      const parts = list.split(',').map((part) => part.trim().replace(/^['`]|['`]$/g, ''));
      return parts.join('/') + (/Directory/i.test(name) ? '/' : '');
    });
    return text === expanded.text ? expanded : { text };
  }

  property(name: string): string {
    return this.properties.get(name.toLowerCase())?.text ?? '';
  }

  /** Undefined if only MSBuild can tell. */
  holds(conditions: readonly string[]): boolean | undefined {
    return combine(
      conditions.map((condition) => evaluateCondition(condition, (text) => this.expand({ text }).text)),
      false,
    );
  }

  private run({ file, statements }: MsbuildFile, importedAt: Span | undefined): void {
    this.chain.push(file);
    for (const statement of statements) {
      this.properties.set('msbuildthisfiledirectory', { text: path.dirname(file) + path.sep });
      if (statement.kind === 'item') {
        this.items.push({ ...statement, span: importedAt ?? statement.span });
      } else if (statement.kind === 'property') {
        this.assign(statement);
      } else if (this.holds(statement.conditions) !== false) {
        this.follow(statement, file, importedAt ?? statement.span);
      }
    }
    this.chain.pop();
  }

  private assign({ name, value, conditions }: Property): void {
    // Under a condition that can't be decided, a value is only used for lack of another.
    const isSet = this.holds(conditions) ?? !this.properties.has(name);
    if (isSet && !(this.framework && name === 'targetframework')) {
      this.properties.set(name, this.expand(value));
    }
  }

  private follow({ project, conditions }: Import, from: string, span: Span): void {
    const { text: written } = this.expand({ text: project });
    const [, above] = FILE_ABOVE.exec(written.slice(0, MAX_PATH_LENGTH)) ?? [];
    if (!above && TOOL_FOLDER.test(written)) {
      return;
    }
    const files = above ? [this.nearest(above, from) ?? []].flat() : this.findImported(written, from);
    // One with a condition is usually optional, or generated.
    const isRequired = conditions.every((condition) => condition === '');
    this.hasUnknownImport ||= !files && isRequired;
    for (const file of files ?? []) {
      if (this.chain.includes(file)) {
        this.problems.push(cycleProblem(path.basename(file), span));
      } else if (this.context.canRead(file) || this.holds(conditions)) {
        const isMissing = !this.import(file, span);
        this.hasUnknownImport ||= isMissing && isRequired;
      }
    }
  }

  /** Undefined if only MSBuild can tell. */
  private findImported(written: string, from: string): string[] | undefined {
    // A folder that no file sets, such as `$(SolutionDir)`, is taken to be one above the project.
    const [property = ''] = /^\$\(\w+\)[\\/]?/.exec(written) ?? [];
    const rest = written.slice(property.length);
    if (written.length > MAX_PATH_LENGTH || /\$|\*.*[\\/]/.test(rest)) {
      return undefined;
    }
    const bases = property
      ? foldersUpward(this.context).map((folder) => path.join(folder, 'project'))
      : [from];
    const matches = bases.map((base) => {
      const file = this.onDisk(resolveFrom(base, rest));
      const { dir, base: name } = path.parse(file);
      const names =
        property || name.includes('*')
          ? this.context.list(dir).filter((each) => picomatch.isMatch(each, name || '.', { nocase: true }))
          : [name];
      return names.map((each) => path.join(dir, each));
    });
    return property ? matches.find(({ length }) => length > 0) : matches[0];
  }

  /** A path that was written on Windows may have any letter case. */
  private onDisk(file: string): string {
    if (!this.context.canRead(path.dirname(file)) || path.dirname(file) === file) {
      return file;
    }
    const folder = this.onDisk(path.dirname(file));
    const [names, name] = [this.context.list(folder), path.basename(file)];
    const found = names.includes(name)
      ? name
      : names.find((each) => each.toLowerCase() === name.toLowerCase());
    return path.join(folder, found ?? name);
  }

  private importNearest(name: string): void {
    const file = this.nearest(name);
    if (file) {
      this.import(file, this.project.span);
    }
  }

  /** @param below A file that the result must be in a folder above. */
  private nearest(name: string, below?: string): string | undefined {
    return foldersUpward(this.context)
      .filter((folder) => below === undefined || folder.length < path.dirname(below).length)
      .flatMap((folder) =>
        this.context
          .list(folder)
          .filter((each) => each.toLowerCase() === name.toLowerCase())
          .map((each) => path.join(folder, each)),
      )[0];
  }

  /** MSBuild imports a file once. Returns false for a missing one. */
  private import(file: string, span: Span): boolean {
    if (this.imported.has(file)) {
      return true;
    }
    if (this.imported.add(file).size > MAX_INCLUDED_FILES) {
      throw new LensError('limit', `It imports more than the limit of ${MAX_INCLUDED_FILES} files.`);
    }
    const parsed = tryParse(this.context, file, MSBUILD_FILE);
    if (parsed instanceof LensError) {
      this.problems.push(includeProblem(path.basename(file), parsed, span));
    } else if (parsed) {
      this.run(parsed, span);
    }
    return parsed !== undefined;
  }
}
