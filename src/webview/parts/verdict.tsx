import type { VNode } from 'preact';
import { modelName, type Scoring } from '../../model/models';
import type { CveRecord } from '../../model/records';
import { assess, type Assessment, worstFirst } from '../../model/verdict';
import { formatPercent, formatPercentile, opening, verdictLine, verdictText } from '../../model/wording';
import { IdLink, VerdictIcon } from './controls';
import { FoldedList } from './fold';
import { whyUnknown } from './values';

export function VerdictHeadline({
  assessment,
  reasons,
}: {
  assessment: Assessment;
  reasons: readonly string[];
}): VNode {
  return (
    <div class={`verdict ${assessment.verdict}`}>
      <VerdictIcon verdict={assessment.verdict} />
      <strong>{verdictText(assessment)}</strong>
      <p>{reasons.join(' ')}</p>
    </div>
  );
}

export interface Stat {
  readonly label: string;
  readonly value: string;
  readonly detail?: string;
}

export function ratingStats(
  { score, cvss }: Assessment,
  { model }: Scoring,
  record: CveRecord | undefined,
): Stat[] {
  return [
    score
      ? {
          label: modelName(score.model),
          value: formatPercent(score.score, score.threshold),
          detail: score.percentile === null ? undefined : formatPercentile(score.percentile),
        }
      : {
          label: model === 'auto' ? 'Score' : modelName(model),
          value: whyUnknown(record, 'epss') ? 'Unknown' : 'No score',
        },
    cvss
      ? { label: `CVSS ${cvss.version ?? ''}`, value: cvss.score.toFixed(1), detail: cvss.band }
      : { label: 'CVSS', value: whyUnknown(record, 'cve-list', 'nvd') ? 'Unknown' : 'Not rated' },
  ];
}

export function Stats({ stats }: { stats: readonly Stat[] }): VNode {
  return (
    <dl class="stats">
      {stats.map(({ label, value, detail }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="stat">{value}</dd>
          {detail && <dd class="muted">{detail}</dd>}
        </div>
      ))}
    </dl>
  );
}

export function rated(
  records: readonly CveRecord[],
  scoring: Scoring,
): { record: CveRecord; assessment: Assessment }[] {
  return records
    .map((record) => ({ record, assessment: assess(record, scoring) }))
    .sort((a, b) => worstFirst(a.assessment, b.assessment));
}

/** CVEs, worst first, each leading to its page. */
export function CveList({ records, scoring }: { records: readonly CveRecord[]; scoring: Scoring }): VNode {
  return (
    <FoldedList items={rated(records, scoring)} limit={10} class="spaced">
      {({ record, assessment }) => (
        <div class="with-icon">
          <VerdictIcon verdict={assessment.verdict} />
          <div>
            <IdLink id={record.id} /> <span class="after">{verdictLine(assessment)}</span>
            <p class="muted">{opening(record.description ?? '', 220)}</p>
          </div>
        </div>
      )}
    </FoldedList>
  );
}
