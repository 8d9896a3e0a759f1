import { isKind, LensError } from '../base/errors';
import { chooseModel, type ModelScore } from '../model/models';
import { describeProblem, type Problem } from '../model/problems';
import type { ScoreHistory } from '../model/records';
import { toDay } from '../base/time';
import { scoreOn, type ScoreServices } from '../cve/pastScores';
import type { RequestLimiter } from '../platform/http/requestLimiter';
import type { ConnectedService } from '../cve/lookUp/idLookUp';

/** A Likely CVE, and the day on which it was ignored. */
export interface ScoreRequest {
  readonly cve: string;
  readonly day: string;
  readonly now: ModelScore;
}

export interface EarlierScores {
  readonly on: (cve: string, day: string) => ModelScore | null;
  /** Why some are unavailable. */
  readonly problems: ReadonlySet<string>;
}

export interface PastScoreSource extends ScoreServices {
  readonly limiter: RequestLimiter;
  readonly service: ConnectedService | undefined;
  readonly signal: AbortSignal;
}

/** Past scores from the engine's source: EPSS by day, or a service's score history. */
export class ScoresThen {
  /** The past doesn't change, and the editor reviews again with every edit. */
  private readonly histories = new Map<string, Promise<ScoreHistory>>();

  constructor(private readonly services: PastScoreSource) {}

  async fetch(requests: readonly ScoreRequest[]): Promise<EarlierScores> {
    const scores = new Map<string, ModelScore | null>();
    const problems = new Set<string>();
    const byDay = new Map<string, Map<string, ScoreRequest>>();
    for (const request of requests) {
      const { cve, day, now } = request;
      if ((toDay(now.computedAt) ?? '9999') <= day) {
        scores.set(`${cve} ${day}`, now);
      } else {
        byDay.set(day, (byDay.get(day) ?? new Map<string, ScoreRequest>()).set(cve, request));
      }
    }
    const answer = async (day: string, open: readonly ScoreRequest[]): Promise<void> => {
      const found = await (this.services.service
        ? this.fromService(day, open)
        : scoreOn(
            this.services,
            open.map(({ cve }) => cve),
            day,
          ));
      found.scores.forEach((score, cve) => scores.set(`${cve} ${day}`, score));
      if (found.problem) {
        problems.add(found.problem);
      }
    };
    await Promise.all([...byDay].map(([day, open]) => answer(day, [...open.values()])));
    return { on: (cve, day) => scores.get(`${cve} ${day}`) ?? null, problems };
  }

  private async fromService(day: string, requests: readonly ScoreRequest[]): ReturnType<typeof scoreOn> {
    const scores = new Map<string, ModelScore | null>();
    let problem: string | null = null;
    const answer = async ({ cve, now }: ScoreRequest): Promise<void> => {
      try {
        scores.set(cve, scoreIn(await this.historyOf(cve), day, now.model));
      } catch (error) {
        if (!(error instanceof LensError)) {
          throw error;
        }
        problem = error.message;
      }
    };
    await Promise.all(requests.map(answer));
    return { scores, problem };
  }

  private historyOf(cve: string): Promise<ScoreHistory> {
    const { limiter, service, signal } = this.services;
    const none = { id: cve, scores: {} };
    const ask = async (): Promise<ScoreHistory> => {
      const notices: Problem[] = [];
      const history = await service?.intel
        .scoreHistory(cve, 'all', { signal, onNotice: (notice) => notices.push(notice) })
        .catch((error: unknown) => {
          if (!isKind(error, 'not-found')) {
            throw error;
          }
        });
      // In a history with missing days, the last point before a day need not be that day's score.
      if (notices[0]) {
        throw new LensError('cut-off', describeProblem(notices[0]));
      }
      return history ?? none;
    };
    const history = this.histories.get(cve) ?? limiter.run('service', 'background', ask);
    this.histories.set(cve, history);
    history.catch(() => this.histories.delete(cve));
    return history;
  }
}

/** The last score up to a day: by today's model if that scored then, else by the EPSS model of the time. */
function scoreIn({ scores }: ScoreHistory, day: string, model: string): ModelScore | null {
  const latest = new Map<string, ModelScore>();
  for (const [name, points] of Object.entries(scores ?? {})) {
    for (const { score, percentile = null, computedAt } of points ?? []) {
      const date = toDay(computedAt);
      if (score != null && date && date <= day && date > (toDay(latest.get(name)?.computedAt) ?? '')) {
        latest.set(name, { model: name, score, percentile, computedAt: computedAt ?? null });
      }
    }
  }
  const epssModels = [...latest.keys()].filter((name) => name !== 'global');
  return latest.get(model) ?? latest.get(chooseModel(epssModels, 'auto') ?? '') ?? null;
}
