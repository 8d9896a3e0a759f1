import type { VNode } from 'preact';
import {
  hasUpgrade,
  type Impact,
  type ImpactStatus,
  isImpactPending,
  isImpactUnavailable,
  type ProjectPackage,
} from '../../model/impact';
import {
  affectedPackages,
  CHECKING,
  describeImpact,
  fixSentence,
  IMPACT_ICONS,
  IMPACT_TITLES,
  packageTitle,
} from '../../impact/wording';
import { describeProblemAt } from '../../model/problems';
import { send } from '../host';
import { Icon, PageLink } from '../parts/controls';
import { FoldedList } from '../parts/fold';
import { Retry } from '../parts/section';
import { UsageLink } from '../parts/codeUsage';

const TONES: Record<ImpactStatus, string> = {
  affected: 'warning',
  'not-affected': '',
  'not-used': '',
  unknown: 'muted',
};

/** The extension has made the paths relative already. */
const showPath = (file: string): string => file;

/** The answer for this project, at the top of a CVE's page. */
export function ProjectImpact({ impact }: { impact: Impact | undefined }): VNode {
  if (!impact || isImpactPending(impact)) {
    return <p class="impact muted">{CHECKING}</p>;
  }
  const { status, problems } = impact;
  const affected = affectedPackages(impact);
  const notShown = problems.slice(status === 'unknown' ? 1 : 0);
  return (
    <div class={`impact ${status}`} role="region" aria-label="This project">
      <p class="with-icon">
        <Icon name={IMPACT_ICONS[status]} tone={TONES[status]} />
        <span>
          <strong>{IMPACT_TITLES[status]}</strong>
          {status !== 'affected' && `: ${describeImpact(impact, showPath)}`}{' '}
          {isImpactUnavailable(impact) && <Retry section="impact" />}
        </span>
      </p>
      {affected.length > 0 && (
        <FoldedList items={affected} limit={3}>
          {(used) => <AffectedPackage used={used} index={affected.indexOf(used)} />}
        </FoldedList>
      )}
      {notShown.length > 0 && (
        <FoldedList items={notShown} limit={1} class="muted">
          {(problem) => describeProblemAt(problem, showPath)}
        </FoldedList>
      )}
      {problems.some(({ code }) => code === 'osv-not-asked') && (
        <p>
          <button class="link" onClick={() => send({ type: 'askOsv' })}>
            Send this id to OSV
          </button>
        </p>
      )}
    </div>
  );
}

function AffectedPackage({ used, index }: { used: ProjectPackage; index: number }): VNode {
  const { file, line, asset, findingId } = used;
  const title = packageTitle(used);
  return (
    <span>
      {findingId ? <PageLink route={{ page: 'finding', id: findingId }}>{title}</PageLink> : title}
      {(file ?? asset) && ' in '}
      {file ? (
        <button class="link" onClick={() => send({ type: 'openPackage', index })}>
          {line ? `${file}:${line}` : file}
        </button>
      ) : (
        asset
      )}
      . {fixSentence(used)}{' '}
      {used.codeUsage && (
        <>
          <UsageLink usage={used.codeUsage} index={index} />.{' '}
        </>
      )}
      {hasUpgrade(used) && (
        <button class="link" onClick={() => send({ type: 'showFixPlan' })}>
          Upgrade
        </button>
      )}
    </span>
  );
}
