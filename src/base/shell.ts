import { oneLine } from './escape';

export type Shell = 'posix' | 'fish' | 'powershell' | 'cmd';

interface Syntax {
  /** The words that need no quotes. */
  readonly plain: RegExp;
  readonly quote: (word: string) => string;
  /** In the path of a project's script, such as `./gradlew`. */
  readonly separator: string;
}

const PLAIN = /^[\w./@-][\w./:=+@-]*$/;

const SYNTAXES: Record<Shell, Syntax> = {
  posix: { plain: PLAIN, quote: (word) => `'${word.replaceAll("'", "'\\''")}'`, separator: '/' },
  fish: { plain: PLAIN, quote: (word) => `'${word.replace(/['\\]/g, '\\$&')}'`, separator: '/' },
  powershell: {
    // It splits an option at a dot or a colon, drops `--` for a script, and has `@` as an operator.
    plain: /^(--?\w[\w=/-]*|[\w./\\][\w./\\:=+@-]*)$/,
    quote: quoteForPowerShell,
    separator: '\\',
  },
  cmd: { plain: /^[\w./\\@-][\w./\\:=+@-]*$/, quote: quoteForCmd, separator: '\\' },
};

/** Double quotes where they are enough, as cmd reads those too, and a program can't tell which of the two started it. */
function quoteForPowerShell(word: string): string {
  // PowerShell also ends a string at a typographic quote.
  return /[$`"\u201c-\u201e]/.test(word) ? `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'` : `"${word}"`;
}

/**
 * Nothing escapes `%` inside quotes. Between two quoted parts it is text, as no variable has a quote in its name.
 * The program halves the backslashes before a quote.
 */
function quoteForCmd(word: string): string {
  const quoted = word.split('%').map((part) => {
    const escaped = part.replace(/(?<!\\)\\+(?="|$)/g, '$&$&');
    return `"${escaped.replaceAll('"', '""')}"`;
  });
  return quoted.join('%');
}

/** One line, in which the shell takes every argument as plain text. */
export function commandLine(args: readonly string[], shell: Shell = 'posix'): string {
  const { plain, quote, separator } = SYNTAXES[shell];
  return args
    .map((word, index) => oneLine(index === 0 ? word.replaceAll('/', separator) : word))
    .map((word) => (plain.test(word) ? word : quote(word)))
    .join(' ');
}

/** The lines that run a command in a folder. The shell is back afterwards, so that more can be pasted with them. */
export function linesInFolder(folder: string, line: string, shell: Shell): string[] {
  const quoted = commandLine([folder], shell);
  // PowerShell and cmd have no separator of commands in common.
  return shell === 'posix' ? [`(cd ${quoted} && ${line})`] : [`pushd ${quoted}`, line, 'popd'];
}

/** @param program The shell's path or name. */
export function detectShell(program: string): Shell {
  const name = /([^\\/]*?)(?:\.exe)?$/.exec(program.toLowerCase())?.[1];
  if (name === 'pwsh' || name === 'powershell') {
    return 'powershell';
  }
  return name === 'cmd' || name === 'fish' ? name : 'posix';
}
