import type { Problem } from '../../model/problems';
import { affectsVerdict, SOURCE_NAMES } from '../../model/sources';
import type { CopyInfo } from './store/copy';

/** One problem for the sources that verdicts need and the offline copy was made without, or none. */
export function leftOutSources({ missing }: Pick<CopyInfo, 'missing'>): Problem<'source-left-out'>[] {
  const [source, ...others] = SOURCE_NAMES.filter((name) => affectsVerdict(name) && missing.includes(name));
  return source ? [{ code: 'source-left-out', severity: 'warning', source, others }] : [];
}
