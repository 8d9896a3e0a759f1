/* eslint-disable @typescript-eslint/no-require-imports, @typescript-eslint/no-unsafe-return -- `import()` is asynchronous. */

// These libraries take 10 to 25 ms to start, and most runs never call them. Each starts on its first use.

export function cvssLibrary(): typeof import('ae-cvss-calculator') {
  return require('ae-cvss-calculator');
}

export function re2Library(): typeof import('re2js') {
  return require('re2js');
}

export function purlLibrary(): typeof import('packageurl-js') {
  return require('packageurl-js');
}
