import { directKey, type Listing } from '../dependency';
import { pythonKey } from './pep508';
import { readViaComment } from './pipCompile';
import { readRequirementsTxt } from './requirementsTxt';

/** Rye's lockfiles, in pip's syntax. */
export function readRequirementsLock(text: string): Listing {
  // Helm 2 wrote YAML under the same name.
  if (/^dependencies:/m.test(text)) {
    return { entries: [], isUnrelated: true };
  }
  const listing = readRequirementsTxt(text);
  const entries = listing.entries.map((entry, at) => {
    const key = pythonKey(entry.name);
    // Rye names a member of the workspace as it does any other parent, so only a manifest tells what is direct.
    const owners = readViaComment(text, entry, listing.entries[at + 1]).map(pythonKey);
    const keys = [key, ...owners.map((owner) => directKey(owner, key))];
    return { ...entry, keys, direct: entry.direct === true || undefined };
  });
  return { ...listing, entries };
}
