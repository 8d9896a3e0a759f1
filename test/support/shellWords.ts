import fc from 'fast-check';
import { oneLine } from '../../src/base/escape';

/** Arguments of the commands that we print, and text that is special to some shell. */
export const SHELL_WORDS = [
  ...['-require=example.com/a/b@v1.2.3', '--upgrade-package=a.b>=1.0', '--package=a@1.10', '-Da.b=c', '-a:b'],
  ...['@scope/name', 'a>=1.2,<2', 'a@^1.0', 'a!=1!2.0', '1.10', '1kb', '0x10', '2030-01-01', '--', '-'],
  ...['café shop', 'web app\\', 'a\\b', '**/test/**', '~1.0', '#a', '(a)', '{a}', '[a]', 'a;b', 'a&b|c'],
  ...[
    '%PATH%',
    '100%',
    '!PATH!',
    '$HOME',
    '$(a)',
    '`a`',
    "it's",
    '\u2018a\u2019',
    '\u201ca\u201d',
    '\u2013a.b',
  ],
];

/** These too, for a shell that can pass on any text. */
export const ANY_WORDS = [
  ...['', 'a"b', '"a & b"', 'a\\"b', '\\%'],
  ...fc.sample(fc.string(), { seed: 1, numRuns: 100 }).map(oneLine),
];

/** A program that prints its arguments. */
const PRINT_ARGUMENTS = 'console.log(JSON.stringify(process.argv.slice(2)));';

/** Starts it in the way of npm's own launchers. */
export const LAUNCHERS = {
  'print.js': PRINT_ARGUMENTS,
  'launch.cmd': '@echo off\r\nnode "%~dp0print.js" %*\r\n',
  'script.ps1': '& node "$PSScriptRoot/print.js" $args\n',
};
