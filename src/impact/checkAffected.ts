import { SECOND } from '../base/time';
import { isCveId } from '../model/ids';
import { byImpact, type Impact, type ProjectPackage } from '../model/impact';
import { recordState } from '../model/verdict';
import { advisoriesFor, type AdvisoriesOfId } from '../advisories/find';
import type { Snapshot } from '../scan/snapshot';
import { affectedEcosystems } from './problems';
import { assessImpact } from './assessImpact';
import { isAffected, listAffectedCode } from '../advisories/affected';
import { joinAffectedCode, type UsageQuestion } from '../model/codeUsage';

/** A slow feed must not hold back the answer for the id itself. */
const REPLACEMENT_TIMEOUT_MS = 3 * SECOND;

export interface ImpactOptions {
  /** False keeps the id on this machine, so that only the findings and the local databases answer. */
  readonly askOsv?: boolean;
  /** Searches the source for the affected packages. Without it, they have only what their findings have. */
  readonly findsUsage?: boolean;
  /** Takes the place of `findAdvisories`, so that the parts of one scan share a look-up. */
  readonly advisories?: (id: string) => Promise<AdvisoriesOfId>;
}

/** Says whether a canonical id affects the scanned project. Only ids leave this machine. */
export async function findImpact(
  snapshot: Snapshot,
  id: string,
  options: ImpactOptions = {},
): Promise<Impact> {
  const own = await findOwnImpact(snapshot, id, options);
  if (!isCveId(id) || own.status === 'affected' || own.listed.length > 0) {
    return own;
  }
  // A CVE that was rejected as a duplicate names no package. Its replacement does.
  const [answer] = await snapshot.ports.host.lookUp([id], { timeoutMs: REPLACEMENT_TIMEOUT_MS });
  const current = (answer?.replacements ?? []).filter((record) => recordState(record) !== 'rejected');
  const impacts = await Promise.all(current.map((each) => findOwnImpact(snapshot, each.id, options)));
  const [worst] = impacts.sort(byImpact);
  if (!worst) {
    return own;
  }
  const note = { code: 'id-replaced', severity: 'note', id, replacement: worst.id } as const;
  return { ...worst, id, replacedBy: worst.id, problems: [...worst.problems, note] };
}

export function findAdvisories(
  { ports, inventory, options }: Snapshot,
  id: string,
  askOsv?: boolean,
): Promise<AdvisoriesOfId> {
  const { maxAgeDays } = options.scoring;
  return advisoriesFor(ports, id, affectedEcosystems(inventory), { maxAgeDays, askOsv });
}

async function findOwnImpact(
  snapshot: Snapshot,
  id: string,
  { askOsv, advisories, findsUsage }: ImpactOptions,
): Promise<Impact> {
  const found = await (advisories?.(id) ?? findAdvisories(snapshot, id, askOsv));
  const impact = assessImpact(id, found, snapshot, snapshot.inputs);
  return findsUsage && impact.status === 'affected' ? withCodeUsage(snapshot, impact, found) : impact;
}

async function withCodeUsage(
  snapshot: Snapshot,
  impact: Impact,
  { advisories }: AdvisoriesOfId,
): Promise<Impact> {
  const questions = new Map<ProjectPackage, UsageQuestion>();
  for (const used of impact.packages) {
    const { status, ecosystem, name, version, file } = used;
    if (status === 'affected' && !used.codeUsage && ecosystem && name && file) {
      const installed = { ecosystem, name, version };
      const lists = advisories
        .filter((advisory) => isAffected(advisory, installed) === 'yes')
        .map((advisory) => listAffectedCode(advisory, installed));
      questions.set(used, { file, name, version, affectedCode: joinAffectedCode(lists) });
    }
  }
  const answers = (await snapshot.ports.findUsage?.(snapshot, [...questions.values()])) ?? [];
  const found = new Map([...questions.keys()].map((used, at) => [used, answers[at]]));
  return {
    ...impact,
    packages: impact.packages.map((used) => ({ ...used, codeUsage: used.codeUsage ?? found.get(used) })),
  };
}
