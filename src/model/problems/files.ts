export const FILE_PROBLEMS = {
  'file-unreadable': ({ cause }: { cause: string }) => cause,
  'broken-link': () => 'It is a link to a file that does not exist.',
  'linked-folder': () =>
    'It is a link to a folder outside the given paths, and was not searched. Add it to the paths, or exclude it.',
  'vendor-folder': () =>
    'A folder with this name is not searched, but this one seems to hold a project. Add it to the paths, or exclude it.',
  'repository-ignored': () =>
    'Git ignores this nested repository, so it was not checked. Add it to the paths, or exclude it.',
  'submodule-missing': () =>
    'This submodule is not checked out, so it was not checked. Run "git submodule update --init", or exclude it.',
  'not-a-regular-file': () => 'It is a pipe, a socket or a device, so it was not read.',
  'data-file-ignored': ({ names }: { names: readonly string[] }) =>
    `It is not read. Only these names are: ${names.join(', ')}.`,
  'not-scanned': ({ cause }: { cause: string }) => `Not scanned. ${cause}`,
  'scan-limit': ({ limit, unit }: { limit: number; unit: 'files' | 'mentions' }) =>
    `The scan stopped at its limit of ${limit.toLocaleString('en-US')} ${unit}. Exclude folders with cveLens.exclude.`,
};
