import { kindOfFile } from '../ecosystems/dependencyFiles';
import { isKind, LensError } from '../base/errors';
import type { ProjectFiles } from '../ecosystems/projectFiles';
import { parseJson } from '../syntax/json';
import { parseToml } from '../syntax/toml';
import type { SyntaxNode } from '../syntax/tree';
import { parseYaml } from '../syntax/yaml';
import { ParsedFiles, type ParseOptions } from './parsedFiles';

/** A project, with the files around its manifests. One that can't be read counts as missing: the check reports it. */
export class PlanFiles extends ParsedFiles implements ProjectFiles {
  private readonly texts = new Map<string, string | undefined>();
  private readonly trees = new Map<string, SyntaxNode | undefined>();

  /** An unsaved manifest that is half typed is replaced by its saved file. */
  static open(roots: readonly string[], options: ParseOptions): PlanFiles {
    const { texts = new Map<string, string>() } = options;
    const files = new PlanFiles(roots, options);
    const valid = [...texts].filter(
      ([file]) => !kindOfFile(file) || !(files.read(file) instanceof LensError),
    );
    return valid.length === texts.size ? files : new PlanFiles(roots, { ...options, texts: new Map(valid) });
  }

  readText(file: string): string | undefined {
    if (!this.texts.has(file)) {
      this.texts.set(
        file,
        unlessUnreadable(() => this.files.readFound(file)),
      );
    }
    return this.texts.get(file);
  }

  /** Of a JSON, TOML or YAML file. */
  readTree(file: string): SyntaxNode | undefined {
    const text = this.readText(file);
    if (text !== undefined && !this.trees.has(file)) {
      this.trees.set(
        file,
        unlessUnreadable(() => parse(file, text)),
      );
    }
    return this.trees.get(file);
  }

  list(folder: string): readonly string[] {
    return this.files.list(folder);
  }
}

function parse(file: string, text: string): SyntaxNode | undefined {
  if (file.endsWith('.json')) {
    return parseJson(text);
  }
  return /\.toml$/i.test(file) ? parseToml(text) : parseYaml(text)[0];
}

export function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isKind(error, 'bad-input', 'limit')) {
      return undefined;
    }
    throw error;
  }
}
