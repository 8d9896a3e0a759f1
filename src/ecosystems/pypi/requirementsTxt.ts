import { syntaxError } from '../../syntax/errors';
import type { Entry, Include, Listing, ListingProblem } from '../dependency';
import { type Line, readLines, spanAt } from '../lines';
import { readPep508, sourceOfLocation } from './pep508';
import { isCompiled, withCompiledGraph } from './pipCompile';

const COMMENT = /(?<!\S)#/;
const INCLUDE = /^(?:-(r|c)|--(r)equirement|--(c)onstraint)[\s=]*["']?([^"']+)/;
const EDITABLE = /^(-e|--editable)[\s=]*/;
const OPTION = /^--?[a-z]/i;
const PATH = /^(file:|[.~/\\$]|[a-z]:\\|[\w.-]+[/\\])/i;
/** Three words in a row, or text in a script that needs no spaces. */
const PROSE = /\p{L}[,:]? \p{L}{1,30}[,:]? \p{L}|[^\P{L}\p{ASCII}]{4}/u;

export function readRequirementsTxt(text: string): Listing {
  const entries: Entry[] = [];
  const includes: Include[] = [];
  const invalid: Line[] = [];
  // Lines are joined with as many spaces as were taken out, so that offsets hold.
  const joined = text.replace(/^[ \t]*#.*|\\[ \t]*(?:\r?\n|$)/gm, (part) => ' '.repeat(part.length));
  for (const line of readLines(joined, COMMENT)) {
    const [, short, , long, included] = INCLUDE.exec(line.text) ?? [];
    if (included) {
      const isConstraint = (short ?? long) === 'c';
      includes.push({ path: included, span: spanAt(line.start, line.text), isConstraint });
    } else if (EDITABLE.test(line.text) || !OPTION.test(line.text)) {
      const entry = readLine(line);
      if (entry) {
        entries.push(entry);
      } else {
        invalid.push(line);
      }
    }
  }

  // A single word reads as a package's name, so only a version or an include shows that pip is meant.
  const versioned = entries.filter(({ requirement }) => requirement?.value);
  const markup = invalid.find((line) => line.text.startsWith('<'));
  const sentences = invalid.filter((line) => PROSE.test(line.text));
  if (!markup && sentences.length > versioned.length + includes.length) {
    return { entries: versioned, includes, isUnrelated: versioned.length + includes.length === 0 };
  }
  const refused = markup ?? (entries.length + includes.length === 0 ? invalid[0] : undefined);
  if (refused) {
    throw syntaxError('in a requirements file', text, refused.start, 'it should look like name==1.2.3');
  }
  const compiled = withCompiledGraph(text, entries);
  return {
    entries: compiled,
    listsAll: isCompiled(text, compiled),
    includes,
    problems: invalidLinesProblems(invalid),
  };
}

/** One for all the lines, on the first. */
export function invalidLinesProblems(invalid: readonly Line[]): ListingProblem[] {
  return invalid.slice(0, 1).map(({ start, text }) => ({
    code: 'requirements-invalid',
    severity: 'error',
    isUnread: true,
    lines: invalid.length,
    span: spanAt(start, text),
  }));
}

function readLine({ text, start }: Line): Entry | undefined {
  const editable = EDITABLE.exec(text)?.[0] ?? '';
  const [requirement = ''] = text.slice(editable.length).split(/\s(?:--[a-z]|-C\s)/, 1);
  const offset = start + editable.length;
  return readLocation(requirement.trimEnd(), offset, editable !== '') ?? readPep508(requirement, offset);
}

/** A path or a URL in place of a name. */
function readLocation(text: string, offset: number, isEditable: boolean): Entry | undefined {
  const source = sourceOfLocation(text);
  if (source === 'workspace' && !isEditable && !PATH.test(text)) {
    return undefined;
  }
  // A URL may hold a password, so only its end serves as the name.
  const name =
    /[#&]egg=([\w.-]+)/.exec(text)?.[1] ?? text.split(/[?#]/, 1)[0]?.split(/[/\\]/).findLast(Boolean) ?? text;
  const span = spanAt(offset + text.lastIndexOf(name), name);
  return { name, version: null, span, source };
}
