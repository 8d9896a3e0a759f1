import { oneLine } from './escape';

export type Shell = 'posix' | 'fish' | 'powershell' | 'cmd';

const QUOTERS: Record<Shell, (word: string) => string> = {
  posix: (word) => `'${word.replaceAll("'", "'\\''")}'`,
  fish: (word) => `'${word.replace(/['\\]/g, '\\$&')}'`,
  // PowerShell also ends a string at a typographic quote.
  powershell: (word) => `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`,
  // Nothing escapes these three inside cmd's quotes, and no package has them in its name.
  cmd: (word) => `"${word.replace(/["%!]/g, '')}"`,
};

/** One line, in which the shell takes every argument as plain text. */
export function commandLine(args: readonly string[], shell: Shell = 'posix'): string {
  // A leading `@` is an operator in PowerShell.
  const plain = shell === 'powershell' ? /^[\w./-][\w./:=+@-]*$/ : /^[\w./@-][\w./:=+@-]*$/;
  return args
    .map(oneLine)
    .map((word) => (plain.test(word) ? word : QUOTERS[shell](word)))
    .join(' ');
}

/** @param program The shell's path or name. */
export function detectShell(program: string): Shell {
  const name = /([^\\/]*?)(?:\.exe)?$/.exec(program.toLowerCase())?.[1];
  if (name === 'pwsh' || name === 'powershell') {
    return 'powershell';
  }
  return name === 'cmd' || name === 'fish' ? name : 'posix';
}
