import { findIds, isOsvId } from '../../model/ids';
import { reviewsIn, withoutStamps } from '../dates';
import type { Format, RawEntry } from '../format';
import { place } from '../layout/items';
import { insertAt, Lines, replace } from '../../syntax/layout/lines';
import { ParsedText } from '../../syntax/layout/source';
import { findUnknownKeys } from '../unknownKeys';

/** Vendors number their advisories. The rules for secrets, and most licenses, are only words. */
const NUMBERED = /[-:]\d{3}|^NSWG-/;
const MISCONFIGURATION =
  /^(AVD-|[A-Z]{2,4}\d{3,4}$|(AWS|AZU|CLDSTK|DIG|DS|GCP|GIT|KCV|KSV|KUBE|NIF|OCI|OPNSTK)-\d+$)/i;
const DATED_LICENSE =
  /^(Adobe|BSD|HPND|LicenseRef|MIT|OpenSSL|SAX|Spencer|Sun|TCP|Unicode|W3C|X11|deprecated)\b/i;

function isAdvisory(word: string): boolean {
  const isKnown = isOsvId(word) || findIds(word)[0]?.start === 0;
  return isKnown || (NUMBERED.test(word) && !MISCONFIGURATION.test(word) && !DATED_LICENSE.test(word));
}

/** The words that come right before a date, outside the line's comment. A date right after the id is its own key. */
function keysOfDates(rest: string): string[] {
  const dated = rest.replace(/#.*/, '').matchAll(/(?<!\S)([a-z_-]{1,30})([:=] ?| )\d{4}-\d/gi);
  const bare = /^\s+(\d{4}-\d\d-\d\d)\s*(?:#|$)/.exec(rest)?.slice(1);
  return bare ?? Array.from(dated, ([, word = '', separator = '']) => word + separator.trimEnd());
}

/** `.trivyignore`: the first word of each line. */
export const trivyIgnore: Format = {
  read(text) {
    const source = new ParsedText(text, 'plain');
    const lines = Array.from(text.matchAll(/^([^\S\r\n]*)([^\s#]+)([^\r\n]*)/gm), (match) => {
      const [whole, indent = '', value = '', rest = ''] = match;
      const start = match.index + indent.length;
      return {
        start,
        end: match.index + whole.length,
        id: { value, start, end: start + value.length },
        rest,
      };
    });
    const entries = place(source, lines, true).flatMap((placed, index): RawEntry | [] => {
      const line = lines[index];
      if (!line || !isAdvisory(line.id.value)) {
        return [];
      }
      const { id, rest } = line;
      // Trivy takes the expiry from any word of the line, even after a `#`.
      const found = /(?<=\sexp:)\S*/.exec(rest);
      const expires = found ? { value: found[0], start: id.end + found.index } : undefined;
      // It reads no other word, so people write their reason there with no `#`.
      const words = rest.replace(/#.*|\sexp:\S*/g, '');
      return {
        ...placed,
        id,
        reason: [withoutStamps(words), placed.reason].filter(Boolean).join(' '),
        reviews: [...placed.reviews, ...reviewsIn(words)],
        expires,
        unknownKeys: expires?.value
          ? []
          : findUnknownKeys(keysOfDates(rest), ['exp:YYYY-MM-DD']).filter(({ isMistake }) => isMistake),
        expire: (day) => [
          expires
            ? replace({ start: expires.start, end: expires.start + expires.value.length }, day)
            : insertAt(id.end, ` exp:${day}${rest.startsWith('#') ? ' ' : ''}`),
        ],
      };
    });
    return { entries };
  },

  add(text, entries) {
    const lines = new Lines(text);
    return entries.map(({ id, reason }) => lines.append([`# ${reason}`, id]));
  },
};
