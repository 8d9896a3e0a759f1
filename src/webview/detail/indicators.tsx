import type { VNode } from 'preact';
import type { Section } from '../messages';
import { modelName } from '../../model/models';
import type { CriticalIndicators } from '../../model/records';
import { Fold } from '../parts/fold';
import { Loaded, Note, Part } from '../parts/section';

const EFFECTS = new Map([
  ['2', 'Increases strongly'],
  ['1', 'Increases'],
  ['0', 'No effect'],
  ['-1', 'Decreases'],
]);

export function Indicators({
  section,
}: {
  section: Section<readonly CriticalIndicators[]> | undefined;
}): VNode {
  return (
    <Part title="Critical indicators">
      <Loaded name="indicators" section={section}>
        {(models) =>
          models.length > 0 ? (
            <Fold items={models}>
              {(shown) => shown.map((each, index) => <Bars key={index} indicators={each} />)}
            </Fold>
          ) : (
            <Note>The service lists none.</Note>
          )
        }
      </Loaded>
    </Part>
  );
}

function Bars({ indicators }: { indicators: CriticalIndicators }): VNode {
  const rows = Object.entries(indicators.byCategory ?? {})
    .map(([name, each]) => ({
      name,
      weight: parseFloat(String(each?.weight)),
      effect: EFFECTS.get(String(each?.weightCategory)) ?? each?.weightCategory,
      detail: each?.detail === 'NA' ? null : each?.detail,
    }))
    .sort((a, b) => (b.weight || 0) - (a.weight || 0));
  const widest = Math.max(Number.EPSILON, ...rows.map(({ weight }) => Math.abs(weight) || 0));
  const model = modelName(indicators.model ?? 'Unnamed model');
  return (
    <>
      <h3>{model}</h3>
      <table class="bars" aria-label={`Factors in the ${model} score`}>
        <tbody>
          {rows.map(({ name, weight, effect, detail }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class="bar-cell">
                <div class="bar-axis">
                  <div
                    class={`bar ${weight < 0 ? 'lowers' : 'raises'}`}
                    style={{ width: `${(50 * (Math.abs(weight) || 0)) / widest}%` }}
                  />
                </div>
              </td>
              <td class="number">{weightText(weight)}</td>
              <td class="bar-detail">
                {effect} <span class="muted">{detail && `· ${detail}`}</span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function weightText(weight: number): string {
  return Number.isNaN(weight)
    ? 'Unknown'
    : `${weight > 0 ? '+' : weight < 0 ? '−' : ''}${Number(Math.abs(weight).toPrecision(3))}`;
}
