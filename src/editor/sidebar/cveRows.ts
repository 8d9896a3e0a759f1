import type { Answer } from '../../model/answer';
import { summaryMarkdown } from '../../cve/summaryMarkdown';
import { summarize } from '../../cve/summary';
import { SECOND } from '../../base/time';
import { assessAnswer, worstFirst } from '../../model/verdict';
import { verdictLine } from '../../model/wording';
import { answerMarkdown } from '../answerMarkdown';
import { command } from '../commands';
import type { CveData } from '../cveData';
import type { ScoringSettings } from '../settings';
import { verdictIcon } from '../verdictIcons';
import type { ListedCve } from './listedCve';
import type { Row, RowPage } from './row';

/** After this a tooltip shows what is known, and names what is still loading. */
const TIMEOUT_MS = 2 * SECOND;

export function cveRow(
  { id, assessment }: ListedCve,
  page: RowPage,
  cveData: CveData,
  settings: ScoringSettings,
): Row {
  return {
    key: id,
    label: id,
    description: verdictLine(assessment, page.formatScore),
    icon: verdictIcon(assessment.verdict),
    tags: ['cve'],
    advisoryId: id,
    command: command('Show Details', 'cveLens.showDetail', id),
    tooltip: async (signal) =>
      answerMarkdown(await worstAnswer([id], cveData, settings, signal), cveData, settings),
  };
}

export async function cveMarkdown(id: string, cveData: CveData, settings: ScoringSettings): Promise<string> {
  return summaryMarkdown(summarize(await worstAnswer([id], cveData, settings), settings.scoring));
}

export async function worstAnswer(
  ids: readonly string[],
  cveData: CveData,
  settings: ScoringSettings,
  signal?: AbortSignal,
): Promise<Answer> {
  const engine = await cveData.engine();
  const options = { depth: 'quick', priority: 'asked', timeoutMs: TIMEOUT_MS, signal } as const;
  const answers = [...(await engine.lookUp(ids, options)).values()];
  const { scoring } = settings;
  return answers.reduce((worst, answer) =>
    worstFirst(assessAnswer(answer, scoring), assessAnswer(worst, scoring)) < 0 ? answer : worst,
  );
}
