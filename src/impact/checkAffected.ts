import type { Impact } from '../model/impact';
import { advisoriesFor } from '../advisories/find';
import type { Snapshot } from '../scan/snapshot';
import { affectedEcosystems } from './problems';
import { assessImpact } from './impactOf';

/** Says whether a canonical id affects the scanned project. Only ids leave this machine. */
export async function findImpact(snapshot: Snapshot, id: string): Promise<Impact> {
  const { ports, inventory, options } = snapshot;
  const found = await advisoriesFor(ports, id, affectedEcosystems(inventory), options.scoring.maxAgeDays);
  return assessImpact(id, found, snapshot, snapshot.inputs);
}
