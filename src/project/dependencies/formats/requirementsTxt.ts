import { syntaxError } from '../../syntax/errors';
import type { Entry, Include, Listing } from '../dependency';
import { linesOf, spanAt } from '../lines';
import { readPep508, sourceOfLocation } from './pep508';

const COMMENT = /(?<!\S)#/;
const INCLUDE = /^(?:-r|--requirement)[\s=]*(.+)/;
const EDITABLE = /^(-e|--editable)[\s=]*/;
const PATH = /^(file:|[.~/\\$]|[a-z]:\\|[\w.-]+[/\\])/i;

export function readRequirementsTxt(text: string): Listing {
  const entries: Entry[] = [];
  const includes: Include[] = [];
  // Lines are joined with as many spaces as were taken out, so that offsets hold.
  const joined = text.replace(/^[ \t]*#.*|\\[ \t]*(?:\r?\n|$)/gm, (part) => ' '.repeat(part.length));
  for (const { text: line, start } of linesOf(joined, COMMENT)) {
    const included = INCLUDE.exec(line)?.[1];
    const editable = EDITABLE.exec(line)?.[0] ?? '';
    if (included) {
      includes.push({ path: included, span: spanAt(start, line) });
    } else if (editable || !line.startsWith('-')) {
      const [requirement = ''] = line.slice(editable.length).split(/\s--[a-z]/, 1);
      const offset = start + editable.length;
      const entry =
        readLocation(requirement.trimEnd(), offset, editable !== '') ?? readPep508(requirement, offset);
      if (!entry) {
        throw syntaxError('in a requirements file', text, start, 'it should read like name==1.2.3');
      }
      entries.push(entry);
    }
  }
  return { entries, includes };
}

/** A path or an address in place of a name. */
function readLocation(text: string, offset: number, isEditable: boolean): Entry | undefined {
  const source = sourceOfLocation(text);
  if (source === 'workspace' && !isEditable && !PATH.test(text)) {
    return undefined;
  }
  // An address may hold a password, so only its end serves as the name.
  const name =
    /[#&]egg=([\w.-]+)/.exec(text)?.[1] ?? text.split(/[?#]/, 1)[0]?.split(/[/\\]/).findLast(Boolean) ?? text;
  const span = spanAt(offset + text.lastIndexOf(name), name);
  return { name, version: null, span, source };
}
