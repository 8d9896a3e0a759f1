import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ChangeLine, WordedChange } from '../../core/changes';
import type { Page } from '../../core/messages';
import { modelName } from '../../core/models';
import type { CveRecord, ScoreHistory } from '../../core/records';
import { toDay } from '../../core/time';
import { joinParts } from '../../core/wording';
import { Icon } from '../parts/controls';
import { Fold, FoldedList } from '../parts/fold';
import { Loaded, Note, Part } from '../parts/section';
import { Chart } from './chart';
import { measureText } from './plot';
import { isWithin, marksOf, type Measure, momentText, periodOf, type Timeline, timelineOf } from './timeline';

const CHANGE_ICONS: Record<ChangeLine['kind'], { name: string; tone: string }> = {
  up: { name: 'arrow-up', tone: 'warning' },
  down: { name: 'arrow-down', tone: 'muted' },
  model: { name: 'arrow-swap', tone: 'muted' },
  exploited: { name: 'flame', tone: 'error' },
  other: { name: 'circle-small-filled', tone: 'muted' },
};

export function History({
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
            <Scores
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

function ChangeRow({ change: { at, lines } }: { change: WordedChange }): VNode {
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

interface ScoresProps {
  history: ScoreHistory;
  record: CveRecord | undefined;
  threshold: number;
  isLoading: boolean;
}

function Scores({ history, record, threshold, isLoading }: ScoresProps): VNode {
  const [measure, setMeasure] = useState<Measure>('score');
  const [days, setDays] = useState<number | null>(null);
  const [isTable, setTable] = useState(false);
  const whole = useMemo(() => timelineOf(history), [history]);
  const marks = marksOf(record, whole);
  const { from, to } = periodOf(whole, marks, days);
  const period = useMemo(() => ({ from, to }), [from, to]);
  const shown = useMemo(() => {
    const rows = whole.rows.filter(({ time }) => isWithin(time, period));
    return { rows, models: whole.models.filter((model) => rows.some(({ values }) => values.has(model))) };
  }, [whole, period]);

  if (whole.rows.length === 0) {
    return <Note>{isLoading ? 'Loading…' : 'This CVE has no scores.'}</Note>;
  }
  const outside = marks.filter(({ time, kind }) => kind !== 'model' && (isTable || !isWithin(time, period)));
  return (
    <>
      <div class="choices">
        <Choice
          label="Measure"
          value={measure}
          onChange={setMeasure}
          options={[
            ['score', 'Score'],
            ['percentile', 'Percentile'],
          ]}
        />
        <Choice
          label="Time range"
          value={days}
          onChange={setDays}
          options={[
            [30, '30 days'],
            [90, '90 days'],
            [365, '1 year'],
            [null, 'All'],
          ]}
        />
        <Choice
          label="View"
          value={isTable}
          onChange={setTable}
          options={[
            [false, 'Chart'],
            [true, 'Table'],
          ]}
        />
      </div>
      {isTable ? (
        <ScoreTable timeline={shown} measure={measure} />
      ) : (
        <Chart
          timeline={shown}
          allModels={whole.models}
          measure={measure}
          period={period}
          marks={marks}
          threshold={threshold}
        />
      )}
      <Note>
        {joinParts(
          isLoading && 'Loading older scores…',
          ...outside.map(({ label, time }) => `${label} ${momentText(time)}`),
        )}
      </Note>
    </>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly (readonly [value: T, title: string])[];
  onChange: (value: T) => void;
}

function Choice<T>({ label, value, options, onChange }: ChoiceProps<T>): VNode {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, title]) => (
        <button key={title} aria-pressed={option === value} onClick={() => onChange(option)}>
          {title}
        </button>
      ))}
    </div>
  );
}

function ScoreTable({
  timeline: { models, rows },
  measure,
}: {
  timeline: Timeline;
  measure: Measure;
}): VNode {
  return (
    <Fold items={rows.toReversed()} limit={15}>
      {(shown) => (
        <table class="grid scores" aria-label={`The ${measure} over time`}>
          <thead>
            <tr>
              <th scope="col">Date</th>
              {models.map((model) => (
                <th key={model} scope="col">
                  {modelName(model)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ time, values }) => (
              <tr key={time}>
                <th scope="row">{momentText(time)}</th>
                {models.map((model) => (
                  <td key={model}>{measureText(values.get(model)?.[measure], measure)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Fold>
  );
}
