import type { AffectedCode, CodeUsage } from '../model/codeUsage';
import type { PackageNode } from '../model/graph';
import type { Project } from '../model/inventory';
import type { SourceSymbol } from '../syntax/source/facts';
import type { SourceLanguage } from '../syntax/source/languages';

/** How source code imports an ecosystem's packages. */
export interface SourceRules {
  readonly language: SourceLanguage;
  /** Source can import only what its own manifest declares. */
  readonly importsOnlyDeclared?: boolean;
  /** Tests a path from the project's folder, with a slash before each name, for a file that no build reads. */
  readonly ignoredPaths?: RegExp;
  /** The folder with a project's source, where its dependency files can have a subfolder. */
  readonly findSourceFolder?: (folder: string) => string;
  /** The parts of a manifest that run or configure packages, as opposed to listing them. */
  readonly readSettings?: (file: string, text: string) => string;
  readonly readNames: (context: NamingContext) => Promise<ProjectNames>;
  /** Replaces the general rule for a package of which no import was found. */
  readonly judgeWithoutImport?: (evidence: BuildEvidence) => Promise<Pick<CodeUsage, 'kind' | 'doubt'>>;
}

export interface NamingContext {
  readonly project: Project;
  /** Absolute. */
  readonly sourceFiles: readonly string[];
  /** Empty for a file that is missing, unreadable or outside the allowed paths. */
  readonly readText: (...parts: string[]) => Promise<string>;
}

export interface ProjectNames {
  /** Every name that the source can import, where an import of another one leaves a doubt. */
  readonly known?: readonly string[];
  /** @param alias The name that the project gives the package, if it is another one. */
  findNames(
    node: PackageNode,
    alias: string | undefined,
    code: readonly AffectedCode[],
  ): PackageNames | Promise<PackageNames>;
  /** Whether the project's own module may answer this file's import of the name. */
  isShadowed?(name: string, file: string): boolean;
}

export interface PackageNames {
  /** As the language's reader compares them with imports. */
  readonly imports: readonly string[];
  readonly symbols?: readonly SourceSymbol[];
  /** Its commands and short names. */
  readonly words?: readonly string[];
  /** The packages that load it if it is installed, whether or not the graph says so. */
  readonly loadedBy?: readonly string[];
  /** A compiler, a tool or the runtime may use it without any file naming it. */
  readonly isImplicit?: boolean;
}

export interface BuildEvidence extends NamingContext {
  readonly node: PackageNode;
  readonly names: PackageNames;
  /** Of all the project's files. */
  readonly mentions: ReadonlySet<string>;
  /** Why the source may use any package. */
  readonly doubt: CodeUsage['doubt'];
  /** What the project's own tool has listed as compiled. */
  readonly findCompiled: () => Promise<readonly string[] | undefined>;
}
