import { LensError } from '../base/errors';
import type { Span } from '../base/span';

export interface IdMatch extends Span {
  /** In its canonical spelling, whatever the text has. */
  readonly id: string;
}

const DASH = '[-_\\u2010-\\u2015\\u2212]';
const SERIAL = '\\d{4,19}(?!\\d)';

// One regex for all kinds of id takes five times as long as these two. The engine can skip through
// text in search of `-2021-`, so that comes first, and the name before it is read by looking behind.
const DATED_ID = new RegExp(
  `${DASH}[12][09]\\d\\d${DASH}(?:` +
    `(?<=(cve).(?:1999|20..).)(?:${SERIAL}|\\{${SERIAL}(?:, ?${SERIAL}){0,99}\\})|` +
    `(?<=(pysec|rustsec|(?<![a-z0-9])(?:go|mal))-20..-)\\d{1,19}(?![-.]?\\d))`,
  'gi',
);
const GHSA_ID = /ghsa-[a-z0-9]{4}-[a-z0-9]{4}-[a-z0-9]{4}(?![a-z0-9])/gi;

/** The `/45046/45105` that may follow an id. It is a path instead if it goes on as one. */
const MORE_SERIALS = new RegExp(`(?:/${SERIAL}){1,99}(?![\\w/]|[.-]\\w)`, 'y');

const CANONICAL_CVE = /^CVE-\d{4}-\d{4,19}$/;

/** Finds CVE, GHSA, PYSEC, RUSTSEC, GO and MAL ids, in the order of the text. */
export function findIds(text: string): IdMatch[] {
  const matches: IdMatch[] = [];
  for (const { 0: rest, 1: cve, 2: name = '', index } of text.matchAll(DATED_ID)) {
    const end = index + rest.length;
    if (cve) {
      matches.push(...cveIdsAt(text, index - cve.length, end));
    } else {
      matches.push({ id: name.toUpperCase() + rest, start: index - name.length, end });
    }
  }
  for (const { 0: id, index: start } of text.matchAll(GHSA_ID)) {
    matches.push({ id: canonicalId(id), start, end: start + id.length });
  }
  return matches
    .sort((a, b) => a.start - b.start)
    .filter(({ start }, at) => start >= (matches[at - 1]?.end ?? 0));
}

/** One spelling can stand for several ids: `CVE-2021-{32803,32804}`, `CVE-2021-44228/45046`. */
function cveIdsAt(text: string, start: number, end: number): IdMatch[] {
  const prefix = `CVE-${text.slice(start + 4, start + 8)}-`;
  const serial = text.slice(start + prefix.length, end);
  if (serial.startsWith('{')) {
    return serialsIn(serial, start + prefix.length, prefix).map((match, at) =>
      at === 0 ? { ...match, start } : match,
    );
  }
  const first = { id: prefix + serial, start, end };
  if (text[end] !== '/' || text[start - 1] === '/') {
    return [first];
  }
  MORE_SERIALS.lastIndex = end;
  return [first, ...serialsIn(MORE_SERIALS.exec(text)?.[0] ?? '', end, prefix)];
}

function serialsIn(text: string, offset: number, prefix: string): IdMatch[] {
  return [...text.matchAll(/\d+/g)].map(({ 0: serial, index }) => ({
    id: prefix + serial,
    start: offset + index,
    end: offset + index + serial.length,
  }));
}

export function distinctIds(text: string): string[] {
  return [...new Set(findIds(text).map((match) => match.id))];
}

/** True for the canonical spelling only. */
export function isCveId(id: string): boolean {
  return CANONICAL_CVE.test(id);
}

/** The letter case that an id's own database uses. A vendor's id is left as it is. */
export function canonicalId(id: string): string {
  if (/^ghsa-/i.test(id)) {
    return `GHSA${id.slice(4).toLowerCase()}`;
  }
  return /^(cve|pysec|rustsec|go|mal)-/i.test(id) ? id.toUpperCase() : id;
}

/** Whether OSV can tell the CVEs behind this id. A scanner vendor's own ids are not sent anywhere. */
export function isOsvId(id: string): boolean {
  return /^(GHSA|PYSEC|RUSTSEC|GO|MAL|OSV|HSEC|PSF|RSEC|BIT|GSD|DRUPAL|EEF|DSA|DLA|USN|RHSA|RLSA|ALSA|CGA|MGASA|(?:open)?SUSE-SU)-[\w:.-]{1,80}$/.test(
    id,
  );
}

/** These databases have one id for each vulnerability. A vendor's or distribution's bulletin can cover many. */
export function namesOneVulnerability(id: string): boolean {
  return /^(CVE|GHSA|GO|PYSEC|RUSTSEC|MAL)-/i.test(id);
}

/** The distinct CVEs among these ids, and inside those such as `DEBIAN-CVE-2024-6387`. */
export function cvesAmong(ids: readonly string[]): string[] {
  return [...new Set(ids.flatMap((id) => (isCveId(id) ? id : distinctIds(id))).filter(isCveId))];
}

/** Reads text that should be exactly one id, in any spelling. */
export function parseId(text: string): string {
  const trimmed = text.trim();
  const [match] = findIds(trimmed);
  if (match?.start !== 0 || match.end !== trimmed.length) {
    throw malformed(trimmed);
  }
  return match.id;
}

export function parseCveId(text: string): string {
  const id = parseId(text);
  if (!isCveId(id)) {
    throw malformed(id);
  }
  return id;
}

function malformed(text: string): LensError {
  return new LensError('bad-input', `"${text.slice(0, 60)}" is not a CVE id. Example: CVE-2021-44228.`);
}

/** Orders CVE ids by year, then by serial as a number. */
export function compareIds(a: string, b: string): number {
  const byLength = a.slice(0, 9) === b.slice(0, 9) ? a.length - b.length : 0;
  return byLength || (a < b ? -1 : a > b ? 1 : 0);
}

/** OSV's id of a malicious package. */
export function isMalwareId(id: string): boolean {
  return id.startsWith('MAL-');
}
