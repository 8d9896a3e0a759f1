import type { VNode } from 'preact';
import { type Answer, isFetchFailure } from '../model/answer';
import { isCveId } from '../model/ids';
import type { Page, Sections } from './messages';
import type { Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import { isNotFound, NOT_IN_SAMPLE } from '../model/sample';
import { summarize } from '../cve/summary';
import { formatDay, toDay } from '../base/time';
import { type Assessment, replacementIds } from '../model/verdict';
import { joinParts } from '../model/wording';
import { Details } from './detail/details';
import { ProjectImpact } from './detail/impact';
import { Packages } from './detail/remediation';
import { HistoryTab } from './history/history';
import { IdLink, LinkedText } from './parts/controls';
import { FoldedText } from './parts/fold';
import { Loaded, Notice, Part, SectionRemedy } from './parts/section';
import { originText } from './parts/values';
import { CveList, type Stat, Stats, ratingStats, VerdictHeadline } from './parts/verdict';
import { isDescribed, reasonsFor } from './reasons';

/** The details or the history of a CVE, or what an advisory of another kind leads to. */
export function CvePage({ page }: { page: Page }): VNode {
  const { saved, context, sections } = page;
  const { id, via, page: tab } = saved.trail.current;
  const answer = sections.answer?.value;
  const record = isCveId(id) ? answer?.records[0] : undefined;
  const title = record?.title ?? record?.kev?.name;
  // A history may be available without the record, unless the record says that there is no such CVE.
  const hasHistory = isCveId(id) && (!record || isDescribed(record) || record.state === null);
  return (
    <>
      <header>
        <div class="title">
          <h1>{id}</h1>
          <p class="muted">{joinParts(via && `Alias of ${via}`, originText(page, record))}</p>
        </div>
        {title && <p class="subtitle">{title}</p>}
        <Loaded name="answer" section={sections.answer}>
          {(value) =>
            context.isSample && isNotFound(value) ? (
              <Notice>{NOT_IN_SAMPLE}</Notice>
            ) : (
              <Overview
                answer={value}
                record={record}
                scoring={context.scoring}
                impact={sections.impact}
                isBrief={tab === 'history'}
              />
            )
          }
        </Loaded>
      </header>
      {tab === 'history' && hasHistory && <HistoryTab page={page} record={record} />}
      {tab === 'detail' && record && isDescribed(record) && <Details page={page} record={record} />}
      {record?.description && !isDescribed(record) && (
        <Part title="Description">
          <FoldedText text={record.description} ownId={id} />
        </Part>
      )}
      {!isCveId(id) && answer && answer.records.length > 0 && (
        <Part title="CVEs" total={answer.records.length}>
          <CveList records={answer.records} scoring={context.scoring} />
        </Part>
      )}
      {!(record && isDescribed(record)) && <Packages listed={sections.impact?.value?.listed} />}
    </>
  );
}

interface OverviewProps {
  answer: Answer;
  record: CveRecord | undefined;
  scoring: Scoring;
  impact: Sections['impact'];
  isBrief: boolean;
}

function Overview({ answer, record, scoring, impact, isBrief }: OverviewProps): VNode {
  const { assessment, lines, caveats } = summarize(answer, scoring);
  const replacements = record ? replacementIds(record) : [];
  const action = record?.kev?.requiredAction;
  const hasFailed = answer.problems.some(isFetchFailure);
  return (
    <>
      <VerdictHeadline
        assessment={assessment}
        reasons={
          record
            ? reasonsFor(record, assessment, scoring)
            : lines.slice(0, answer.records.length > 0 ? 1 : undefined)
        }
      />
      {impact && (!isNotFound(answer) || impact.value?.status === 'affected') && (
        <ProjectImpact impact={impact.value} />
      )}
      {replacements.length > 0 && (
        <Notice>
          Replaced by {replacements.flatMap((id, index) => [index > 0 && ', ', <IdLink key={id} id={id} />])}
        </Notice>
      )}
      {record && isDescribed(record) && !isBrief && (
        <Stats stats={headlineStats(record, assessment, scoring)} />
      )}
      {action && !isBrief && (
        <p class="prose action-line">
          <strong>Required action</strong> <LinkedText text={action} ownId={answer.id} />
        </p>
      )}
      {caveats.length > 0 && (
        <Notice isWarning={hasFailed}>
          {caveats.join(' ')} {hasFailed && <SectionRemedy section="answer" problems={answer.problems} />}
        </Notice>
      )}
    </>
  );
}

function headlineStats(record: CveRecord, assessment: Assessment, scoring: Scoring): Stat[] {
  const due = toDay(record.kev?.dueDate);
  const dates = [
    { label: 'Published', value: toDay(record.publishedAt) },
    { label: 'Known exploited', value: toDay(record.knownExploitedAt) },
    { label: 'KEV due date', value: due, detail: due && due < formatDay(Date.now()) ? 'Passed' : undefined },
  ];
  return [
    ...ratingStats(assessment, scoring, record),
    ...dates.flatMap(({ value, ...rest }) => (value ? [{ ...rest, value }] : [])),
  ];
}
