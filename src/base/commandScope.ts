/** What a command was told to read, and to hold back. */
export interface CommandScope {
  readonly paths: readonly string[];
  readonly offline?: boolean;
  readonly exclude?: readonly string[];
  readonly privatePackages?: readonly string[];
}

/** The arguments that keep a suggested command within the same scope, so that it sends no more than this one. */
export function scopeArguments({
  paths,
  offline,
  exclude = [],
  privatePackages = [],
}: CommandScope): string[] {
  return [
    ...(paths.join() === '.' ? [] : paths.map((given) => given.replace(/^-/, './-'))),
    ...(offline ? ['--offline'] : []),
    ...exclude.flatMap((glob) => ['--exclude', glob]),
    ...privatePackages.flatMap((glob) => ['--private', glob]),
  ];
}
