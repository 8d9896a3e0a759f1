import type { Answer } from '../../model/answer';
import { summaryMarkdown } from '../../cve/summaryMarkdown';
import { summarize } from '../../cve/summary';
import { SECOND } from '../../base/time';
import { assessAnswer, worstFirst } from '../../model/verdict';
import { verdictLine } from '../../model/wording';
import { answerMarkdown } from '../answerMarkdown';
import { command } from '../commands';
import type { Session } from '../session';
import { verdictIcon } from '../verdictIcons';
import type { ListedCve } from './listedCve';
import type { Row } from './row';

/** After this a tooltip shows what is known, and names what is still loading. */
const TIMEOUT_MS = 2 * SECOND;

export function cveRow({ id, assessment }: ListedCve, session: Session): Row {
  return {
    key: id,
    label: id,
    description: verdictLine(assessment),
    icon: verdictIcon(assessment.verdict),
    tags: ['cve'],
    advisoryId: id,
    command: command('Show Details', 'cveLens.showDetail', id),
    tooltip: async (signal) => answerMarkdown(await worstAnswer([id], session, signal), session),
  };
}

export async function cveMarkdown(id: string, session: Session): Promise<string> {
  return summaryMarkdown(summarize(await worstAnswer([id], session), session.scoring));
}

export async function worstAnswer(
  ids: readonly string[],
  session: Session,
  signal?: AbortSignal,
): Promise<Answer> {
  const engine = await session.engine();
  const options = { depth: 'quick', priority: 'asked', timeoutMs: TIMEOUT_MS, signal } as const;
  const answers = [...(await engine.lookUp(ids, options)).values()];
  const { scoring } = session;
  return answers.reduce((worst, answer) =>
    worstFirst(assessAnswer(answer, scoring), assessAnswer(worst, scoring)) < 0 ? answer : worst,
  );
}
