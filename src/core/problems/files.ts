export const FILE_PROBLEMS = {
  'file-unreadable': ({ cause }: { cause: string }) => cause,
  // TODO: give each of these its own code.
  untyped: ({ message }: { message: string }) => message,
};
