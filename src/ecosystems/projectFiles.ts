import type { LensError } from '../base/errors';
import type { SyntaxNode } from '../syntax/tree';
import type { DependencyFile } from './dependency';
import type { FileKind } from './fileFormat';

export interface SourceFile {
  /** Absolute. */
  readonly file: string;
  readonly text: string;
  readonly kind: FileKind;
}

/** The files around a project. Paths are absolute, and a file that can't be read counts as missing. */
export interface ProjectFiles {
  readText(file: string): string | undefined;
  /** Of a JSON, TOML or YAML file. */
  readTree(file: string): SyntaxNode | undefined;
  readIncluded(
    file: string,
    kind: FileKind,
  ): { readonly file: string; readonly content: DependencyFile } | LensError;
  list(folder: string): readonly string[];
}
