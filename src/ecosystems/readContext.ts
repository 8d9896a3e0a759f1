/** The user's own Maven setup. */
export interface MavenHome {
  /** The local repository's absolute path. */
  readonly repository: string;
  /** The text of the user's `settings.xml`. */
  readonly settings: string | undefined;
}

/** A function whose results all readers share. They are kept with it, and not in one table, to keep their type. */
export class Shared<Input extends unknown[], Result> {
  /** Each lasts as long as the workspace keeps its key. */
  readonly results = new WeakMap<object, Result | undefined>();

  constructor(readonly run: (...input: Input) => Result) {}
}

export type SharedParser<Parsed> = Shared<[text: string, file: string], Parsed>;

export type SharedSummary<Summary> = Shared<[context: ReadContext], Summary>;

export const PLAIN_TEXT: SharedParser<string> = new Shared((text) => text);

/**
 * A reader's only way to other files. Paths are absolute, or relative to the folder of `file`.
 * A file is read again when one that it asked for is changed, added or removed.
 */
export interface ReadContext {
  /** The absolute path of the file being read. */
  readonly file: string;
  /**
   * Undefined if there is no such file. Throws a `LensError` for one that is unreadable, too large, or
   * outside both the workspace and the local Maven repository.
   */
  read(file: string): string | undefined;
  /** As `read`, but all who pass the same parser share one result, as the modules of one parent do. */
  parse<Parsed>(file: string, parser: SharedParser<Parsed>): Parsed | undefined;
  /**
   * Shares a summary of many files, such as the list of a build's modules. The reader runs again only when
   * the summary changes, so it must be plain data.
   * @param file That of the context that `summarize` gets.
   */
  derive<Summary>(file: string, summarize: SharedSummary<Summary>): Summary;
  /** The names in a folder. Empty if there is none, or if it is outside. */
  list(folder: string): readonly string[];
  /** Whether a path is in the workspace or the local Maven repository. A search upward ends where it isn't. */
  canRead(file: string): boolean;
  maven(): MavenHome | undefined;
}

/** For reading one text alone. */
export function isolatedContext(file: string): ReadContext {
  return {
    file,
    read: () => undefined,
    parse: () => undefined,
    derive: (other, summarize) => summarize.run(isolatedContext(other)),
    list: () => [],
    canRead: () => false,
    maven: () => undefined,
  };
}
