import { setImmediate as nextTurn } from 'node:timers/promises';
import { chunk, isEqual } from 'es-toolkit';
import { inSlices } from '../../base/slices';
import type { RatedFinding } from '../../model/findings';
import type { FindingsList } from '../../model/findingsList';
import type { Snapshot } from '../../scan/snapshot';
import { countFindings, type Totals } from '../../model/totals';
import { FINDINGS_PER_MESSAGE } from '../../scan/host';

// Copying a long list at once would stall the editor, so it crosses in small messages, and only what has changed.

type Rerated = Pick<RatedFinding, 'assessment'> & { readonly id: string };

export type ListMessage =
  | { readonly kind: 'findings'; readonly findings: readonly RatedFinding[] }
  | { readonly kind: 'verdicts'; readonly verdicts: readonly Rerated[] }
  /** Ends an update. `order` has the ids of all findings, and is absent if no finding has changed. */
  | {
      readonly kind: 'list';
      readonly order?: readonly string[];
      readonly rest: Omit<FindingsList, 'findings'>;
      readonly totals: Totals;
    };

export type SendMessage = (message: ListMessage) => Promise<void>;

const rowKey = (finding: RatedFinding): string => finding.id;

/** These are not sent, but a new one counts as a change: it may change what affects the project. */
type Unsent = Partial<Pick<Snapshot, 'inventory' | 'codeUsage'>>;

/** The worker's side. Wait for one `send` before the next. */
export class ListSender {
  private sent: FindingsList | undefined;
  private unsent: Unsent = {};

  constructor(private readonly post: SendMessage) {}

  async send(list: FindingsList & Unsent): Promise<void> {
    const { findings, coverage, problems, asOf, loading, inventory, codeUsage } = list;
    const rest = { coverage, problems, asOf, loading };
    const { findings: before = [], ...restBefore } = this.sent ?? {};
    const hasChanged = findings !== before && (await this.sendChanges(findings, before));
    const isNew = inventory !== this.unsent.inventory || codeUsage !== this.unsent.codeUsage;
    if (hasChanged || isNew || !isEqual(rest, restBefore)) {
      const order = hasChanged ? findings.map(rowKey) : undefined;
      await this.post({ kind: 'list', order, rest, totals: countFindings(findings) });
    }
    this.sent = { findings, ...rest };
    this.unsent = { inventory, codeUsage };
  }

  private async sendChanges(
    findings: readonly RatedFinding[],
    before: readonly RatedFinding[],
  ): Promise<boolean> {
    const known = new Map(before.map((each) => [rowKey(each), each]));
    const added: RatedFinding[] = [];
    const rerated: Rerated[] = [];
    for (const now of findings) {
      const { assessment } = now;
      const old = known.get(rowKey(now));
      if (!old || !isEqual({ ...old, assessment }, now)) {
        added.push(now);
      } else if (!isEqual(old.assessment, assessment)) {
        rerated.push({ id: rowKey(now), assessment });
      }
    }
    for (const batch of chunk(added, FINDINGS_PER_MESSAGE)) {
      await this.post({ kind: 'findings', findings: batch });
    }
    for (const batch of chunk(rerated, FINDINGS_PER_MESSAGE)) {
      await this.post({ kind: 'verdicts', verdicts: batch });
    }
    return added.length + rerated.length > 0 || !isEqual(findings.map(rowKey), before.map(rowKey));
  }
}

/** The main thread's side. */
export function listReceiver(onList: (list: FindingsList, totals: Totals) => void): SendMessage {
  let byId = new Map<string, RatedFinding>();
  let findings: readonly RatedFinding[] = [];
  return async (message) => {
    if (message.kind === 'findings') {
      message.findings.forEach((each) => byId.set(rowKey(each), each));
    } else if (message.kind === 'verdicts') {
      for (const { id, assessment } of message.verdicts) {
        const old = byId.get(id);
        if (old) {
          byId.set(id, { ...old, assessment });
        }
      }
    } else {
      findings = message.order ? await pickInOrder(byId, message.order) : findings;
      byId = byId.size > findings.length ? new Map(findings.map((each) => [rowKey(each), each])) : byId;
      onList({ ...message.rest, findings }, message.totals);
    }
  };
}

async function pickInOrder(
  byId: ReadonlyMap<string, RatedFinding>,
  order: readonly string[],
): Promise<RatedFinding[]> {
  const findings: RatedFinding[] = [];
  for await (const ids of inSlices(chunk(order, FINDINGS_PER_MESSAGE))) {
    findings.push(...ids.flatMap((id) => byId.get(id) ?? []));
  }
  // The views start their own work on the list at once.
  await nextTurn();
  return findings;
}
