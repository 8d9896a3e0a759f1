export const FILE_PROBLEMS = {
  'file-unreadable': ({ cause }: { cause: string }) => cause,
  'broken-link': () => 'It is a link to a file that does not exist.',
  'linked-folder': () =>
    'It is a link to a folder outside the given paths, and was not searched. Add it to the paths, or exclude it.',
  'not-a-regular-file': () => 'It is a pipe, a socket or a device, so it was not read.',
  'data-file-ignored': ({ names }: { names: readonly string[] }) =>
    `It is not read. Only these names are: ${names.join(', ')}.`,
  'not-scanned': ({ cause }: { cause: string }) => `Not scanned. ${cause}`,
  'scan-limit': ({ limit, unit }: { limit: number; unit: 'files' | 'mentions' }) =>
    `The scan stopped at its limit of ${limit.toLocaleString('en-US')} ${unit}. Exclude folders with cveLens.exclude.`,
};
