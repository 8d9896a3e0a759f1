import { difference, differenceBy, uniq } from 'es-toolkit';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import { privateMatcher } from '../../inventory/privateMatcher';
import type { InventoryPackage } from '../../model/inventory';
import type { Problem } from '../../model/problems';
import { type Disk, LOCAL_DISK } from '../../workspace/disk';
import { listPolicyPlaces, MAX_POLICY_BYTES } from '../policy/load';
import type { Snapshot } from '../snapshot';
import { type MergeBaseFiles, tryRead } from './mergeBaseFiles';

/** An organization's own part of a registry, such as `@acme`, `com.acme:*` or `github.com/acme/*`. */
const NAMESPACE = /^(@[\w.-]+\/?|[\w@./-]+[/:]\*+)$/;

/** The names count even in a policy that is not applied, or not valid. */
const PrivateSchema = v.fallback(v.object({ private: v.array(v.string()) }), { private: [] });

/** A change must not keep a public package from being checked, by adding it and calling it private at once. */
export function findHiddenPackages(
  mergeBase: MergeBaseFiles,
  earlier: Snapshot,
  { inventory, coverage, options }: Snapshot,
): Problem[] {
  if (!coverage.uncheckedPackages.some(({ cause }) => cause === 'private')) {
    return [];
  }
  const files = uniq(inventory.projects.flatMap(({ folder }) => listPolicyPlaces(folder, options.base)));
  const listNames = (disk: Disk): string[] =>
    files.flatMap(
      (file) => v.parse(PrivateSchema, parse(tryRead(disk, file, MAX_POLICY_BYTES) ?? '')).private,
    );
  const newNames = difference(listNames(LOCAL_DISK), listNames(mergeBase)).filter(
    (name) => !NAMESPACE.test(name),
  );
  const isHidden = privateMatcher(newNames);
  const wasPrivate = privateMatcher(difference(inventory.privateNames ?? [], newNames));
  const versionKey = ({ ecosystem, name, version }: InventoryPackage): string =>
    `${ecosystem} ${name} ${version}`;
  const names = differenceBy(inventory.packages, earlier.inventory.packages, versionKey)
    .filter((used) => used.unchecked === null && isHidden(used) && !wasPrivate(used))
    .map(({ name }) => name);
  return names.length > 0 ? [{ code: 'added-as-private', severity: 'warning', names: uniq(names) }] : [];
}
