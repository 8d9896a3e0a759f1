import uPlot from 'uplot';
import { DAY, formatDay } from '../../base/time';
import { formatPercent, formatPercentile } from '../../model/wording';
import type { Measure, Period, Timeline } from './timeline';

/**
 * The room around the plotted area, in pixels. The marks are laid over that area, and half of
 * the last date on the axis can lie to its right.
 */
export const FRAME = { height: 260, top: 8, right: 36, bottom: 28, left: 48 };

export interface LineStyle {
  /** A theme variable. */
  readonly color: string;
  readonly dash: number[];
}

const COLORS = ['blue', 'purple', 'green', 'yellow', 'red'];
const DASHES = [[], [7, 3], [2, 3], [10, 3, 2, 3], [4, 5]];
const CEILINGS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];

/** Lines differ in their dashes as well as their color. The last model, which is the current one, is solid. */
export function lineStyle(model: string, allModels: readonly string[]): LineStyle {
  const index = (allModels.length - 1 - allModels.indexOf(model)) % COLORS.length;
  return { color: `--vscode-charts-${COLORS[index] ?? 'blue'}`, dash: DASHES[index] ?? [] };
}

export function measureText(value: number | null | undefined, measure: Measure): string {
  return value == null
    ? ''
    : measure === 'score'
      ? formatPercent(value)
      : formatPercentile(value).replace(' percentile', '');
}

/** The top of the value axis, which always starts at zero. */
export function axisMaximum({ rows }: Timeline, measure: Measure): number {
  const highest = rows.reduce(
    (max, { values }) => Math.max(max, ...[...values.values()].map(({ score }) => score ?? 0)),
    0,
  );
  return measure === 'score' ? (CEILINGS.find((ceiling) => ceiling > highest) ?? 1) : 1;
}

export interface PlotSpec {
  readonly timeline: Timeline;
  readonly allModels: readonly string[];
  readonly measure: Measure;
  readonly period: Period;
  readonly width: number;
  /** Gets the index of the row under the cursor. */
  readonly onCursor: (index: number | undefined) => void;
}

/** Each model is a series of its own, so that no line joins two models. */
export function drawPlot(target: HTMLElement, spec: PlotSpec): uPlot {
  const { timeline, allModels, measure, period, width, onCursor } = spec;
  const { models, rows } = timeline;
  const style = getComputedStyle(target);
  const themed = (variable: string): string => style.getPropertyValue(variable) || style.color;
  const axis: uPlot.Axis = {
    font: `11px ${style.fontFamily}`,
    stroke: themed('--vscode-descriptionForeground'),
    ticks: { show: false },
    grid: { show: false },
  };
  const columns = models.map((model) => rows.map(({ values }) => values.get(model)?.[measure] ?? null));
  const series = models.map((model, index): uPlot.Series => {
    const { color, dash } = lineStyle(model, allModels);
    const isSparse = (columns[index]?.filter((value) => value !== null).length ?? 0) < 4;
    return {
      stroke: themed(color),
      width: 2,
      dash: dash.map((length) => length * devicePixelRatio),
      spanGaps: true,
      points: { show: isSparse, size: 6, fill: themed(color) },
    };
  });
  return new uPlot(
    {
      width,
      height: FRAME.height,
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), 'Etc/UTC'),
      padding: [FRAME.top, FRAME.right, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false, setScale: false }, points: { size: 7 } },
      scales: { x: { range: [period.from, period.to] }, y: { range: [0, axisMaximum(timeline, measure)] } },
      series: [{}, ...series],
      axes: [
        {
          ...axis,
          size: FRAME.bottom,
          gap: 8,
          space: 80,
          values: (_plot, times, _axis, _space, step) => times.map((time) => tickText(time, step)),
        },
        {
          ...axis,
          size: FRAME.left,
          gap: 8,
          space: 40,
          grid: { stroke: themed('--grid'), width: 1 },
          values: (_plot, values) =>
            values.map((value) => `${Number((value * 100).toFixed(3))}${measure === 'score' ? '%' : ''}`),
        },
      ],
      hooks: { setCursor: [({ cursor }) => onCursor(cursor.idx ?? undefined)] },
    },
    [rows.map(({ time }) => time), ...columns],
    target,
  );
}

function tickText(time: number, step: number): string {
  return time % DAY === 0 ? formatDay(time).slice(0, step >= 365 * DAY ? 4 : step >= 28 * DAY ? 7 : 10) : '';
}
