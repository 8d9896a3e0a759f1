import { isEqual } from 'es-toolkit';
import { type CodeUsage, type UsageQuestion, usageQuestionKey } from '../model/codeUsage';
import { asksUsage } from '../query/facts';
import { parseFindingQuery } from '../query/parse';
import type { ScanPorts } from './host';
import type { ScanOptions } from './options';
import type { Snapshot } from './snapshot';

/** Keeps what the source shows of each finding, and of the other packages that were asked about. */
export class UsageSearch {
  /** By the finding's id or the question's key. It is a new map only after a change. */
  found: ReadonlyMap<string, CodeUsage> = new Map();
  private readonly added = new Map<string, UsageQuestion>();
  private readonly changed = new Set<string>();
  private last: { readonly inventory: Snapshot['inventory']; readonly input: unknown } | undefined;

  constructor(private readonly ports: ScanPorts) {}

  /** Only the source on the disk can be searched, and not that of an earlier commit. */
  isWanted({ findsUsage, policies = [] }: ScanOptions): boolean {
    const isAsked =
      findsUsage === true || policies.some(({ query = '' }) => asksUsage(parseFindingQuery(query)));
    return isAsked && this.ports.findUsage !== undefined && this.ports.files === undefined;
  }

  /** Returns whether any of them is new. */
  add(questions: readonly UsageQuestion[]): boolean {
    const { size } = this.added;
    questions.forEach((question) => this.added.set(usageQuestionKey(question), question));
    return this.added.size > size;
  }

  filesChanged(changed: readonly string[]): void {
    changed.forEach((place) => this.changed.add(place));
  }

  async update(snapshot: Snapshot): Promise<void> {
    const { findings, inventory, options } = snapshot;
    const asked = new Map(this.added);
    for (const { id, file, packageName: name, version, affectedCode = [], outdated } of findings) {
      if (file && name && outdated === null) {
        asked.set(id, { file, name, version, affectedCode });
      }
    }
    const input = [asked, options.locations];
    if (this.changed.size === 0 && this.last?.inventory === inventory && isEqual(this.last.input, input)) {
      return;
    }
    const changed = [...this.changed];
    this.changed.clear();
    try {
      const answers = await this.ports.findUsage?.(snapshot, [...asked.values()], changed);
      const found = new Map(
        [...asked.keys()].flatMap((key, at) => (answers?.[at] ? [[key, answers[at]] as const] : [])),
      );
      this.found = isEqual(found, this.found) ? this.found : found;
      this.last = { inventory, input };
    } catch (error) {
      // An earlier "No import found" may no longer hold.
      [this.found, this.last] = [new Map(), undefined];
      throw error;
    }
  }
}
