import { isMajorUpgrade } from '../../ecosystems/versions';
import type { Obstacle } from '../../model/fixPlan';
import type { KnownVulnerability } from '../vulnerabilities';
import type { Movable } from './moves';
import type { Target } from './search';
import type { Trials } from './trials';
import { listLater } from './versions';

/** Of several reasons, the first of these tells the user most. */
const TELLING: readonly Obstacle['code'][] = [
  'adds-findings',
  'peer-conflict',
  'deprecated',
  'lost-packages',
  'made-direct',
  'not-together',
  'tool-error',
];

/** Why a finding is still there after every attempt. */
export async function explainFailure(
  trials: Trials,
  target: Target,
  own: Movable | undefined,
  vulnerability: KnownVulnerability | undefined,
): Promise<Obstacle> {
  const known = target.obstacle?.code === 'bundled' ? target.obstacle : vulnerability?.obstacle;
  if (!vulnerability || !own || (known && known.code !== 'fixed-after' && known.code !== 'pre-release')) {
    return known ?? { code: 'not-cleared' };
  }
  const fixed = (await listLater(trials, own)).filter(({ version }) => !vulnerability.affects(version));
  const onMajor = fixed.filter(({ version }) => !isMajorUpgrade(own.ecosystem, own.from, version));
  const nearest = onMajor.length > 0 ? onMajor : fixed;
  const [first] = nearest.toSorted((a, b) => (a.heldUntil ?? 0) - (b.heldUntil ?? 0));
  if (first?.heldUntil) {
    return { code: 'release-age', fix: first.version, until: first.heldUntil };
  }
  const [fix] = vulnerability.fixes;
  const isListed = (await trials.listReleases(own.source.file, own.name)).length > 0;
  if (isListed && !first) {
    return known ?? (fix ? { code: 'not-published', fix } : { code: 'not-cleared' });
  }
  if (target.bundledIn !== undefined) {
    return { code: 'bundled', parent: target.bundledIn };
  }
  const failure = TELLING.map((code) => target.failures.findLast((each) => each.code === code)).find(Boolean);
  return failure ?? (first ? undefined : known) ?? { code: 'not-cleared' };
}
