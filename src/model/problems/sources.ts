import type { ErrorKind } from '../../base/errors';
import type { DataAge } from '../age';
import { type SourceName, sourceTitle } from '../sources';
import { formatAge } from '../wording';

/** Why a request failed: a `LensError` as plain data. */
export interface SourceFailure {
  /** Absent for a bug. */
  readonly kind?: ErrorKind;
  readonly message: string;
}

interface AboutSource {
  readonly source: SourceName;
  /** Further sources with the same problem. None can cause a worse verdict than `source`. */
  readonly others?: readonly SourceName[];
}

interface Failed extends AboutSource {
  readonly failure: SourceFailure;
}

const NAMED_IDS = 3;

function titles({ source, others = [] }: AboutSource): string {
  return [source, ...others].map(sourceTitle).join(', ');
}

function describeFailure({ failure, others = [] }: Failed): string {
  const also = others.length > 0 ? ` Also unavailable: ${others.map(sourceTitle).join(', ')}.` : '';
  return failure.message + also;
}

function describeIds(ids: readonly string[]): string {
  const more = ids.length > NAMED_IDS ? ` and ${ids.length - NAMED_IDS} more` : '';
  return ids.slice(0, NAMED_IDS).join(', ') + more;
}

export const SOURCE_PROBLEMS = {
  'id-malformed': ({ cause }: { cause: string }) => cause,
  'id-not-found': ({ id }: { id: string }) => `${id} was not found.`,
  'id-without-cve': ({ id }: { id: string }) => `${id} has no CVE.`,
  'source-loading': (problem: AboutSource) => `Still loading: ${titles(problem)}.`,
  'source-unavailable': describeFailure,
  'source-outdated': (problem: Failed & { readonly asOf: string }) =>
    `${describeFailure(problem)} Cached data is shown, from ${problem.asOf}.`,
  'source-too-old': (problem: AboutSource & { readonly age: DataAge }) =>
    `The stored data of ${titles(problem)} is from ${formatAge(problem.age)}, which is over the age limit. ` +
    'To update it, check again online, or run "cve-lens sync".',
  'source-left-out': (problem: AboutSource) =>
    `The records were made without ${titles(problem)}, so a verdict may be too low.`,
  'source-lacks-cve': ({ source, ids }: AboutSource & { readonly ids: readonly string[] }) =>
    `${sourceTitle(source)} has no record of ${describeIds(ids)}, so exploitation was not checked.`,
  'source-lacks-model': ({ model }: AboutSource & { readonly model: string }) =>
    `The model "${model}" has no score for CVEs that another model scores. Choose a current model, or "auto".`,
};
