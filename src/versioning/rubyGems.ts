import { isDigits, numberPart, type VersionPart, trimEnd, type VersionScheme } from './scheme';

/** Grype and Snyk leave a gem's platform on its version. */
const PLATFORM = /-(?:x86|x64|arm|aarch64|universal|java|mingw|mswin).*/s;

/** `Gem::Version`: any letter starts a prerelease. */
export const rubyGems: VersionScheme = {
  comparable: /^\d[\w.-]*$/,
  parse(version) {
    const text = version
      .replace(/^v(?=\d)/, '')
      .replace(PLATFORM, '')
      .replaceAll('-', '.pre.');
    const parts = (text.match(/\d+|[a-z]+/gi) ?? []).map((token): VersionPart =>
      isDigits(token) ? numberPart(token, 1) : { rank: 0, value: token, againstEnd: -1 },
    );
    const firstWord = parts.findIndex(({ againstEnd }) => againstEnd < 0);
    return firstWord < 0 ? parts : [...trimEnd(parts.slice(0, firstWord)), ...parts.slice(firstWord)];
  },
};
