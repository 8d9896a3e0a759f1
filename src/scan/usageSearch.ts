import { isEqual } from 'es-toolkit';
import type { CodeUsage, UsageQuestion } from '../model/codeUsage';
import type { LocatedFinding } from '../model/findings';
import { asksUsage } from '../query/facts';
import { parseFindingQuery } from '../query/parse';
import type { ScanPorts } from './host';
import type { ScanOptions } from './options';
import type { Snapshot } from './snapshot';

/** Keeps what the source shows of each finding. */
export class UsageSearch {
  /** By the finding's id. It is a new map only after a change. */
  found: ReadonlyMap<string, CodeUsage> = new Map();
  private readonly changed = new Set<string>();
  private last: { readonly inventory: Snapshot['inventory']; readonly input: unknown } | undefined;

  constructor(private readonly ports: ScanPorts) {}

  /** Only the source on the disk can be searched, and not that of an earlier commit. */
  isWanted({ findsUsage, policies = [] }: ScanOptions): boolean {
    const isAsked =
      findsUsage === true || policies.some(({ query = '' }) => asksUsage(parseFindingQuery(query)));
    return isAsked && this.ports.findUsage !== undefined && this.ports.files === undefined;
  }

  filesChanged(changed: readonly string[]): void {
    changed.forEach((place) => this.changed.add(place));
  }

  async update(snapshot: Snapshot): Promise<void> {
    const asked = snapshot.findings.flatMap((finding) => {
      const question = toUsageQuestion(finding);
      return question ? { id: finding.id, question } : [];
    });
    const input = {
      asked: new Map(asked.map(({ id, question }) => [id, question])),
      places: snapshot.options.locations,
    };
    const { inventory } = snapshot;
    if (this.changed.size === 0 && this.last?.inventory === inventory && isEqual(this.last.input, input)) {
      return;
    }
    const changed = [...this.changed];
    this.changed.clear();
    const before = this.found;
    try {
      const answers = await this.ports.findUsage?.(
        snapshot,
        asked.map(({ question }) => question),
        changed,
      );
      const found = new Map(
        asked.flatMap(({ id }, at) => (answers?.[at] ? [[id, answers[at]] as const] : [])),
      );
      this.found = isEqual(found, before) ? before : found;
      this.last = { inventory, input };
    } catch (error) {
      // An earlier "No import found" may no longer hold.
      [this.found, this.last] = [new Map(), undefined];
      throw error;
    }
  }
}

function toUsageQuestion(finding: LocatedFinding): UsageQuestion | undefined {
  const { file, packageName: name, version, affectedCode = [], outdated } = finding;
  return file && name && outdated === null ? { file, name, version, affectedCode } : undefined;
}
