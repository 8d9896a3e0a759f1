import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { modelName } from '../../model/models';
import type { CveRecord, ScoreHistory } from '../../model/records';
import { joinParts } from '../../model/wording';
import { savePanelState, savedView, type PanelView } from '../host';
import { Fold } from '../parts/fold';
import { Note } from '../parts/section';
import { Chart } from './chart';
import { measureText } from './plot';
import {
  isInPeriod,
  timelineMarks,
  type Measure,
  momentText,
  shownPeriod,
  type Timeline,
  toTimeline,
} from './timeline';

type Choices = NonNullable<PanelView['chart']>;

const DEFAULT_CHOICES: Choices = { measure: 'score', days: null, isTable: false };

interface ScoresProps {
  history: ScoreHistory;
  record: CveRecord | undefined;
  threshold: number;
  isLoading: boolean;
}

export function ScoreChartSection({ history, record, threshold, isLoading }: ScoresProps): VNode {
  const [choices, setChoices] = useState(() => savedView().chart ?? DEFAULT_CHOICES);
  const { measure, days, isTable } = choices;
  const choose = (choice: Partial<Choices>): void => {
    const chart = { ...choices, ...choice };
    savePanelState({ chart });
    setChoices(chart);
  };
  const whole = useMemo(() => toTimeline(history), [history]);
  const marks = timelineMarks(record, whole);
  const { from, to } = shownPeriod(whole, marks, days);
  const period = useMemo(() => ({ from, to }), [from, to]);
  const shown = useMemo(() => {
    const rows = whole.rows.filter(({ time }) => isInPeriod(time, period));
    return { rows, models: whole.models.filter((model) => rows.some(({ values }) => values.has(model))) };
  }, [whole, period]);

  if (whole.rows.length === 0) {
    return <Note>{isLoading ? 'Loading…' : 'This CVE has no scores.'}</Note>;
  }
  const outside = marks.filter(
    ({ time, kind }) => kind !== 'model' && (isTable || !isInPeriod(time, period)),
  );
  return (
    <>
      <div class="choices">
        <Choice<Measure>
          label="Measure"
          value={measure}
          onChange={(measure) => choose({ measure })}
          options={[
            ['score', 'Score'],
            ['percentile', 'Percentile'],
          ]}
        />
        <Choice
          label="Time range"
          value={days}
          onChange={(days) => choose({ days })}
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
          onChange={(isTable) => choose({ isTable })}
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
