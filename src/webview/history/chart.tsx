import 'uplot/dist/uPlot.min.css';
import '../styles/history.css';
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type uPlot from 'uplot';
import { modelName } from '../../model/models';
import { formatThreshold } from '../../model/wording';
import { axisMaximum, drawPlot, FRAME, lineStyle, measureText } from './plot';
import {
  isInPeriod,
  type TimelineMark,
  type Measure,
  momentText,
  type Period,
  type Timeline,
} from './timeline';

const LANE_HEIGHT = 17;
/** Enough for the labels' font, so that they can be laid out without being measured. */
const LETTER_WIDTH = 6.5;

interface ChartProps {
  timeline: Timeline;
  allModels: readonly string[];
  measure: Measure;
  period: Period;
  marks: readonly TimelineMark[];
  threshold: number;
}

export function Chart({ timeline, allModels, measure, period, marks, threshold }: ChartProps): VNode {
  const target = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | undefined>(undefined);
  const [cursor, setCursor] = useState<number>();
  const surface = useSurface(target);
  const { rows, models } = timeline;

  useLayoutEffect(() => {
    const { width } = surface;
    const drawn =
      target.current && width > 0
        ? drawPlot(target.current, { timeline, allModels, measure, period, width, onCursor: setCursor })
        : undefined;
    plot.current = drawn;
    setCursor(undefined);
    return () => drawn?.destroy();
  }, [timeline, allModels, measure, period, surface]);

  const last = rows.length - 1;
  const index = Math.min(cursor ?? last, last);
  const row = rows[index];
  const onKeyDown = (event: KeyboardEvent): void => {
    const moves: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: last };
    const next = moves[event.key] ?? -1;
    const time = rows[next]?.time;
    if (time !== undefined) {
      event.preventDefault();
      plot.current?.setCursor({ left: plot.current.valToPos(time, 'x'), top: 0 });
      setCursor(next);
    }
  };

  const labels = layOut(marks, period, surface.width - FRAME.left - FRAME.right);
  const lanes = Math.max(0, ...labels.map(({ lane }) => lane + 1));
  const thresholdAt = threshold / axisMaximum(timeline, measure);
  const hasThreshold = measure === 'score' && thresholdAt < 1;
  return (
    <figure class="chart">
      <figcaption class="readout" aria-live="polite">
        <time>{row && momentText(row.time)}</time>
        {models.map((model) => {
          const { color, dash } = lineStyle(model, allModels);
          return (
            <span key={model}>
              <svg width="24" height="8" aria-hidden="true">
                <path
                  d="M0 4h24"
                  stroke-width="2"
                  stroke-dasharray={dash.join(' ')}
                  style={{ stroke: `var(${color})` }}
                />
              </svg>
              {modelName(model)} <strong>{measureText(row?.values.get(model)?.[measure], measure)}</strong>
            </span>
          );
        })}
        {hasThreshold && <span class="threshold-key muted">Likely from {formatThreshold(threshold)}</span>}
      </figcaption>
      <div class="plot" style={{ paddingTop: `${lanes * LANE_HEIGHT}px` }}>
        <div
          class="overlay"
          style={{
            inset: `${lanes * LANE_HEIGHT + FRAME.top}px ${FRAME.right}px ${FRAME.bottom}px ${FRAME.left}px`,
          }}
        >
          {labels.map(({ mark, x, lane, isFlipped }) => (
            <div
              key={mark.label}
              class={`mark ${mark.kind} ${isFlipped ? 'flipped' : ''}`}
              style={{ left: `${x}px`, top: `${-(lanes - lane) * LANE_HEIGHT - FRAME.top}px` }}
            >
              <span title={momentText(mark.time)}>{mark.label}</span>
            </div>
          ))}
          {hasThreshold && <div class="threshold" style={{ bottom: `${thresholdAt * 100}%` }} />}
        </div>
        <div
          ref={target}
          class="canvas"
          role="img"
          tabIndex={0}
          aria-label={`Chart of the ${measure} over time. The arrow keys move the cursor, and the table view has the same data.`}
          onKeyDown={onKeyDown}
        />
      </div>
    </figure>
  );
}

/** A new object whenever the canvas must be drawn again: for another width, or another theme. */
function useSurface(target: RefObject<HTMLElement | null>): { width: number } {
  const [surface, setSurface] = useState({ width: 0 });
  useLayoutEffect(() => {
    const width = (): number => target.current?.clientWidth ?? 0;
    const resizes = new ResizeObserver(() =>
      setSurface((old) => (old.width === width() ? old : { width: width() })),
    );
    const themes = new MutationObserver(() => setSurface({ width: width() }));
    resizes.observe(document.body);
    themes.observe(document.documentElement, { attributeFilter: ['style'] });
    return () => {
      resizes.disconnect();
      themes.disconnect();
    };
  }, [target]);
  return surface;
}

interface Label {
  readonly mark: TimelineMark;
  readonly x: number;
  /** Counted from the top. */
  readonly lane: number;
  /** The text is to the left of its line. */
  readonly isFlipped: boolean;
}

/** Gives each label the highest lane in which it overlaps no other. */
function layOut(marks: readonly TimelineMark[], period: Period, width: number): Label[] {
  const laneEnds: number[] = [];
  return marks
    .filter(({ time }) => isInPeriod(time, period))
    .map((mark) => {
      const x = ((mark.time - period.from) / (period.to - period.from)) * width;
      const length = mark.label.length * LETTER_WIDTH + 8;
      const isFlipped = x + length > width + FRAME.right;
      const start = isFlipped ? x - length : x;
      const free = laneEnds.findIndex((end) => end < start);
      const lane = free < 0 ? laneEnds.length : free;
      laneEnds[lane] = start + length;
      return { mark, x, lane, isFlipped };
    });
}
