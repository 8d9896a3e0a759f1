import { isDigits, numberPart, type VersionPart, trimEnd, type VersionScheme } from './scheme';

const PRERELEASE: VersionPart = { rank: -1, value: null, againstEnd: -1 };

/** Semantic Versioning, with any count of release numbers and an optional `v`. */
export const semver: VersionScheme = {
  comparable: /^v?\d+(?:\.\d+)*(?:[-.]?(?:alpha|beta|rc)[\d.]*|-[\w.-]+)?(?:\+[\w.-]+)?$/i,
  parse(version) {
    const [, release, prerelease] = /^(?:v?(\d+(?:\.\d+)*))?[-.]?([^+]*)/i.exec(version) ?? [];
    const numbers = trimEnd(release?.split('.').map((digits) => numberPart(digits, 0)) ?? []);
    return prerelease ? [...numbers, PRERELEASE, ...prerelease.split('.').map(identifierPart)] : numbers;
  },
};

function identifierPart(text: string): VersionPart {
  return isDigits(text)
    ? { rank: 0, value: BigInt(text), againstEnd: 1 }
    : { rank: 1, value: text, againstEnd: 1 };
}

export const nugetOrder: VersionScheme = {
  comparable: semver.comparable,
  parse: (version) => semver.parse(version.toLowerCase()),
};

/** The toolchain writes `go1.21rc2` for what advisories call `1.21.0-rc.2`. */
export const goOrder: VersionScheme = {
  comparable: /^(?:v|go)?\d+(?:\.\d+)*(?:(?:beta|rc)\d+|-[\w.-]+)?(?:\+[\w.-]+)?$/,
  parse: (version) =>
    semver.parse(version.replace(/^go/, '').replace(/^([\d.]+)(beta|rc)(\d+)$/, '$1-$2.$3')),
};
