/** Without case or accents. */
function fold(text: string): string {
  // Only a word's last sigma has its own lower case, which would keep a prefix from matching.
  return /\P{ASCII}/u.test(text)
    ? text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().replaceAll('ς', 'σ')
    : text.toLowerCase();
}

/** The words of a query or of a record: runs of letters and digits, without case or accents. */
export function splitWords(text: string): string[] {
  return fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The form in which whole names are compared: without case or accents, with underscores for spaces. */
export function productNameKey(name: string): string {
  return fold(name.trim()).replace(/\s+/g, '_');
}
