/** `expected` lists `line name version source`, with `?` for no version and nothing for the registry. */
export interface Sample {
  file: string;
  text: string;
  expected: string[];
}

/** A complete project, as its tool writes it. It depends on `web`, which needs `base` and `zip`, all at 1.0.12. */
export interface LockedProject {
  files: Record<string, string>;
  lockfile: string;
  /** Whether the lockfile says what depends on what. True by default. */
  hasEdges?: boolean;
  /** Whether it has a hash for `web`. True by default. */
  hasHashes?: boolean;
  /** Matches the cut-off texts that the format can't tell from whole ones. */
  undetectable?: RegExp;
}

/** What `<folder>/samples.ts` exports as `samples`, for the ecosystem in `src/ecosystems/<folder>`. */
export interface EcosystemSamples {
  /** By title. At least one has a version that can be edited. */
  files: Record<string, Sample>;
  /** Lowest first. */
  versions: string[];
  names: { same: [string, string][]; different: [string, string][]; invalid: string[] };
  packageUrl: [name: string, version: string, url: string];
  projects: Record<string, LockedProject>;
}

export const json = (value: unknown) => JSON.stringify(value, null, 2);
