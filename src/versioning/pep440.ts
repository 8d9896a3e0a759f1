import { isDigits, numberPart, type VersionPart, trimEnd, type VersionScheme } from './scheme';

const PEP_440 = new RegExp(
  [
    /^v?(?:(?<epoch>\d+)!)?(?<release>\d+(?:\.\d+)*)/,
    /(?:[-_.]?(?<phase>alpha|a|beta|b|preview|pre|rc|c)[-_.]?(?<pre>\d*))?/,
    /(?:(?:-(?=\d)|[-_.]?(?:post|rev|r)[-_.]?)(?<post>\d*))?/,
    /(?:[-_.]?dev[-_.]?(?<dev>\d*))?/,
    /(?:\+(?<local>[a-z\d]+(?:[-_.][a-z\d]+)*))?$/,
  ]
    .map(({ source }) => source)
    .join(''),
);

const RANK = { dev: -6, alpha: -5, beta: -4, candidate: -3, local: -2, post: -1, word: 0, number: 1 };

const LEGACY_WORDS = new Map([
  ['pre', 'c'],
  ['preview', 'c'],
  ['rc', 'c'],
  ['dev', '@'],
  ['-', 'final-'],
]);

/** PEP 440. Versions from before it sort below all others, as they did in pip. */
export const pep440: VersionScheme = {
  comparable: /^v?\d[\w.:!+-]*$/i,
  parse(version) {
    const text = version.toLowerCase();
    const groups: Partial<Record<string, string>> | undefined = PEP_440.exec(text)?.groups;
    if (!groups) {
      return [{ rank: RANK.number, value: -1n, againstEnd: -1 }, ...legacyParts(text)];
    }
    const { epoch = '0', release = '0', phase = '', pre, post, dev, local } = groups;
    return [
      ...trimEnd([epoch, ...release.split('.')].map((digits) => numberPart(digits, RANK.number))),
      ...segment(pre, phaseRank(phase), -1),
      ...segment(post, RANK.post, 1),
      ...segment(dev, RANK.dev, -1),
      ...(local
        ? [{ rank: RANK.local, value: null, againstEnd: 1 }, ...local.split(/[-_.]/).map(plainPart)]
        : []),
    ];
  },
};

function phaseRank(phase: string): number {
  if (phase.startsWith('a')) {
    return RANK.alpha;
  }
  return phase.startsWith('b') ? RANK.beta : RANK.candidate;
}

/** A segment without a number, such as `.dev`, has the number 0. */
function segment(digits: string | undefined, rank: number, againstEnd: number): VersionPart[] {
  return digits === undefined ? [] : [{ rank, value: BigInt(digits), againstEnd }];
}

function plainPart(text: string): VersionPart {
  return isDigits(text)
    ? { rank: RANK.number, value: BigInt(text), againstEnd: 1 }
    : { rank: RANK.word, value: text, againstEnd: 1 };
}

/** The rules of setuptools: a word that sorts before "final" marks a prerelease. */
function legacyParts(text: string): VersionPart[] {
  const parts: VersionPart[] = [];
  const dropTrailing = (value: VersionPart['value']): void => {
    parts.length = parts.findLastIndex((part) => part.value !== value) + 1;
  };
  for (const token of [...(text.match(/\d+|[a-z]+|-|[^\da-z.-]+/g) ?? []), 'final']) {
    const word = LEGACY_WORDS.get(token) ?? token;
    if (!isDigits(word)) {
      if (word < 'final') {
        dropTrailing('final-');
      }
      dropTrailing(0n);
    }
    parts.push(plainPart(word));
  }
  return parts;
}
