import type { VNode } from 'preact';
import type { ChangeLine, ChangeSummary } from '../../cve/changes';
import type { Page } from '../messages';
import type { CveRecord } from '../../model/records';
import { toDay } from '../../base/time';
import { Icon } from '../parts/controls';
import { FoldedList } from '../parts/fold';
import { Loaded, Note, Part } from '../parts/section';
import { ScoreChartSection } from './scores';

const CHANGE_ICONS: Record<ChangeLine['kind'], { name: string; tone: string }> = {
  up: { name: 'arrow-up', tone: 'warning' },
  down: { name: 'arrow-down', tone: 'muted' },
  model: { name: 'arrow-swap', tone: 'muted' },
  exploited: { name: 'flame', tone: 'error' },
  other: { name: 'circle-small-filled', tone: 'muted' },
};

export function HistoryTab({
  page: { sections, context },
  record,
}: {
  page: Page;
  record: CveRecord | undefined;
}): VNode {
  const isPublic = sections.source?.value === null;
  return (
    <>
      <Part title="Score over time">
        <Loaded name="scores" section={sections.scores}>
          {(history) => (
            <ScoreChartSection
              history={history}
              record={record}
              threshold={context.scoring.likelyThreshold}
              isLoading={Boolean(sections.scores?.isLoading)}
            />
          )}
        </Loaded>
      </Part>
      <Part title="Changes" total={sections.changes?.value?.length}>
        <Loaded name="changes" section={sections.changes}>
          {(changes) => (
            <>
              <FoldedList items={changes} limit={30} class="changes">
                {(change) => <ChangeRow change={change} />}
              </FoldedList>
              {isPublic ? (
                <Note>
                  The public feeds keep no change history. Changes are recorded here from the first time you
                  look a CVE up.
                </Note>
              ) : (
                changes.length === 0 && <Note>No change is recorded.</Note>
              )}
            </>
          )}
        </Loaded>
      </Part>
    </>
  );
}

function ChangeRow({ change: { at, lines } }: { change: ChangeSummary }): VNode {
  return (
    <>
      <time class="muted" title={at ?? undefined}>
        {toDay(at) ?? 'Undated'}
      </time>
      <div>
        {lines.map(({ kind, text }, index) => (
          <p key={index} class="with-icon">
            <Icon {...CHANGE_ICONS[kind]} />
            <span>{text}</span>
          </p>
        ))}
      </div>
    </>
  );
}
