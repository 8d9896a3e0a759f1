import { isDigits, numberPart, type VersionPart, trimEnd, type VersionScheme } from './scheme';

/** The empty one is a plain release. All other qualifiers come after these, in alphabetical order. */
const QUALIFIERS = ['alpha', 'beta', 'milestone', 'rc', 'snapshot', '', 'sp'];

const ALIASES = new Map([
  ['cr', 'rc'],
  ['ga', ''],
  ['final', ''],
  ['release', ''],
]);

const ALIASES_BEFORE_NUMBER = new Map([
  ['a', 'alpha'],
  ['b', 'beta'],
  ['m', 'milestone'],
]);

const RANK = { dotQualifier: 0, hyphenQualifier: 10, hyphenNumber: 20, dotNumber: 30 };

/** Maven's version order specification. */
export const mavenOrder: VersionScheme = {
  // Any text is a version to Maven. Ranges, properties and selectors such as `LATEST` or `1.+` name none.
  comparable: /^(?![a-z]+$|latest\.)\w[\w.+~-]*(?<!\+)$/i,
  parse(version) {
    // A change between digits and letters counts as a hyphen.
    const text = version
      .toLowerCase()
      .replace(/(?<![^\d.-])[abm](?=\d)/g, (letter) => ALIASES_BEFORE_NUMBER.get(letter) ?? letter)
      .replace(/(?<=\d)(?=[^\d.-])|(?<=[^\d.-])(?=\d)/g, '-');
    const [first = [], ...rest] = text
      .split('-')
      .map((group, index) =>
        group.split('.').map((token, at) => parsePart(token || '0', index > 0 && at === 0)),
      );
    return [...first.slice(0, 1), ...trimEnd(first.slice(1)), ...rest.flatMap(trimEnd)];
  },
};

function parsePart(token: string, afterHyphen: boolean): VersionPart {
  if (isDigits(token)) {
    return numberPart(token, afterHyphen ? RANK.hyphenNumber : RANK.dotNumber);
  }
  const value = ALIASES.get(token) ?? token;
  const order = QUALIFIERS.includes(value) ? QUALIFIERS.indexOf(value) : QUALIFIERS.length;
  return {
    rank: (afterHyphen ? RANK.hyphenQualifier : RANK.dotQualifier) + order,
    value,
    againstEnd: order - QUALIFIERS.indexOf(''),
  };
}
