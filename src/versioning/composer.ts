import { isDigits, type VersionPart, type VersionScheme } from './scheme';

/** Only the start of a word counts, and `#` stands for any number. Other words come before all of these. */
const WORDS = [/^dev/, /^a/, /^b/, /^(?:RC|rc)/, /^#/, /^p/];
const NUMBER_RANK = 4;

/** PHP's `version_compare`, which OSV uses for Packagist. In it, `1.0` is below `1.0.0`. */
export const composerOrder: VersionScheme = {
  // A branch, such as `dev-main` or `2.x-dev`, moves.
  comparable: /^v?\d(?!.*\.x-dev$)[\w.+#-]*$/i,
  parse: (version) => (version.replace(/^v/i, '').match(/\d+|[^\d._+-]+/g) ?? []).map(parsePart),
};

function parsePart(token: string): VersionPart {
  if (isDigits(token)) {
    return { rank: NUMBER_RANK, value: BigInt(token), againstEnd: 1 };
  }
  const rank = WORDS.findIndex((word) => word.test(token));
  return { rank, value: null, againstEnd: rank - NUMBER_RANK };
}
