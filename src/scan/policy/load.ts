import path from 'node:path';
import { LensError } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { type Disk, LOCAL_DISK } from '../../workspace/disk';
import { POLICY_FILE_NAME, type PolicyFile } from '../../model/policy';
import type { Problem } from '../../model/problems';
import { findRepository } from '../../workspace/git';
import { foldersUpFrom, showPathFrom, tryStat } from '../../workspace/paths';

const MAX_POLICY_BYTES = MIB;

/** A policy file that can't be followed. It is never treated as absent. */
export class PolicyError extends LensError {
  constructor(
    readonly file: string,
    readonly reason: LensError,
    base: string | undefined,
  ) {
    super('bad-input', `The policy file ${showPathFrom(base)(file)} cannot be used. ${reason.message}`, {
      line: reason.line,
    });
  }

  get problem(): Problem<'policy-invalid'> {
    const { file, line, reason } = this;
    return { code: 'policy-invalid', severity: 'error', file, line, cause: reason.message };
  }
}

/**
 * Where the policy of a checked file or folder may be, nearest first: up to the repository's root.
 * @param base Takes the root's place where there is no repository, as in a container's copy of one.
 */
export function listPolicyPlaces(place: string, base?: string): string[] {
  const folders = foldersUpFrom(tryStat(place)?.isFile() ? path.dirname(place) : place);
  const top = findRepository(path.join(place, POLICY_FILE_NAME)) ?? base;
  return folders
    .slice(0, Math.max(folders.indexOf(top ?? ''), 0) + 1)
    .map((folder) => path.join(folder, POLICY_FILE_NAME));
}

/**
 * The policy of each of these absolute paths that has one. Fails with a `PolicyError`.
 * @param base The working folder, if there is one.
 */
export async function loadPolicies(
  places: readonly string[],
  base?: string,
  disk: Pick<Disk, 'read'> = LOCAL_DISK,
): Promise<PolicyFile[]> {
  const policies = new Map<string, PolicyFile>();
  for (const place of places) {
    for (const file of listPolicyPlaces(place, base)) {
      const policy = policies.get(file) ?? (await readPolicy(file, base, disk));
      if (policy) {
        policies.set(file, policy);
        break;
      }
    }
  }
  return [...policies.values()];
}

async function readPolicy(
  file: string,
  base: string | undefined,
  disk: Pick<Disk, 'read'>,
): Promise<PolicyFile | undefined> {
  try {
    const text = disk.read(file, MAX_POLICY_BYTES);
    return text === undefined ? undefined : { ...(await import('./parse')).parsePolicy(text), file };
  } catch (error) {
    throw error instanceof LensError ? new PolicyError(file, error, base) : error;
  }
}
