import type { Entry, Listing } from '../dependency';
import { exactIntervalVersion } from '../intervals';
import { spanAt } from '../lines';

/** Early previews had a space in place of the `@`. */
const PACKAGE = /^([ \t]*#:package[ \t]+)([\w.-]+)(?:([ \t]*@[ \t]*|[ \t]+)(\S+))?/gm;

/** In a script for `dotnet script` or `dotnet fsi`. */
const SCRIPT_PACKAGE = /^([ \t]*#r[ \t]+"nuget:[ \t]*)([\w.-]+)(?:([ \t]*,[ \t]*)([^"\s]+))?/gm;

/** Directives come before the code. Later text that looks like one is in a string. */
const FIRST_CODE = /^[ \t]*[a-z]\w*(?:[ \t]+[\w.]+)*[ \t]*[;=({]/im;

/** A C# or F# file that names its own packages, and is run without a project file. */
export function readFileBasedApp(text: string): Listing {
  const head = text.slice(
    0,
    FIRST_CODE.exec(text.replace(/\/\*[^]*?(?:\*\/|$)/g, (part) => ' '.repeat(part.length)))?.index,
  );
  const entries = [...head.matchAll(PACKAGE), ...text.matchAll(SCRIPT_PACKAGE)].map(
    ({ 1: before = '', 2: name = '', 3: separator = '', 4: value, index }): Entry => {
      const span = spanAt(index + before.length, name);
      return {
        name,
        version: value ? exactIntervalVersion(value) : null,
        span,
        source: 'registry',
        requirement: value ? { value, ...spanAt(span.end + separator.length, value) } : undefined,
      };
    },
  );
  return { entries, isUnrelated: entries.length === 0 };
}
