import type { FindingsList } from '../../model/findingsList';
import { matchingFindings } from '../search';
import type { Snapshot } from '../snapshot';
import { findFindingPolicy } from './gate';

/** @param query Null keeps the findings that match the query of their own policy. */
export async function selectFindings(snapshot: Snapshot, query: string | null): Promise<FindingsList> {
  if (query !== null) {
    return matchingFindings(snapshot, query);
  }
  const { policies = [] } = snapshot.options;
  const leftOut = new Set<string>();
  const problems = [...snapshot.problems];
  for (const policy of policies.filter((each) => each.query?.trim())) {
    const findings = snapshot.findings.filter((rated) => findFindingPolicy(policies, rated) === policy);
    const matches = await matchingFindings({ ...snapshot, findings, problems: [] }, policy.query ?? '');
    findings.forEach(({ id }) => leftOut.add(id));
    matches.findings.forEach(({ id }) => leftOut.delete(id));
    problems.push(...matches.problems);
  }
  return leftOut.size === 0 && problems.length === snapshot.problems.length
    ? snapshot
    : { ...snapshot, findings: snapshot.findings.filter(({ id }) => !leftOut.has(id)), problems };
}
