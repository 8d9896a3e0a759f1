const MAX_IDS = 200;
const MAX_PATTERN_LENGTH = 5000;

/** An innermost group, or a class of plain digits. */
const CHOICE = /\((?:\?:)?([^()]*)\)|\[(\d+)\]/;

/** The ids that a regex spells out, as `CVE-2021-(44228|45046)` does. None if it can match others too. */
export function idsOfRegex(pattern: string): string[] {
  const open = pattern.length <= MAX_PATTERN_LENGTH ? [pattern] : [];
  const ids = new Set<string>();
  for (let steps = 0, next = open.pop(); next !== undefined; steps++, next = open.pop()) {
    if (steps > MAX_IDS * 10 || ids.size > MAX_IDS) {
      return [];
    }
    const choice = CHOICE.exec(next);
    if (choice) {
      const [before, after] = [next.slice(0, choice.index), next.slice(choice.index + choice[0].length)];
      const options = choice[1]?.split('|') ?? choice[2]?.split('') ?? [];
      open.push(...options.map((option) => before + option + after));
    } else {
      next.split('|').forEach((option) => ids.add(option.replace(/^\^|\$$|\\(?=[-:_])|\\[QE]/g, '')));
    }
  }
  return [...ids].every((id) => /^\w[\w:-]*$/.test(id)) ? [...ids].sort() : [];
}
