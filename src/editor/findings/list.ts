import path from 'node:path';
import * as vscode from 'vscode';
import { forLog, LensError } from '../../core/errors';
import type { LocatedFinding } from '../../core/findings';
import type { Engine } from '../../intel/engine';
import { mergeSightings } from '../../intel/findings/merge';
import { type RatedList, Ratings } from '../../intel/findings/ratings';
import { searchOwnFindings } from '../../intel/findings/search';
import { searchService, type ServiceFindings, withServiceFindings } from '../../intel/findings/service';
import type { Sighting } from '../../intel/findings/sighting';
import { isInside } from '../../intel/findings/targets';
import { inSlices } from '../../intel/slices';
import type { Session } from '../session';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import { Origins, workspaceRoots } from './origins';
import type { ReportFiles } from './reportFiles';
import { settled, Task } from '../../core/task';
import type { FindingsSnapshot } from './workspaceFindings';

/**
 * Joins the origins into one rated list. Drawing it needs no network, and is done at once with what
 * is known. Refining looks ids up behind that, from the top of the list, and has it drawn again.
 */
export class FindingsList implements vscode.Disposable {
  private readonly ratings = new Ratings();
  private readonly origins: Origins;
  private readonly drawing = this.task(() => this.draw());
  private readonly refining = this.task((signal) => this.refine(signal));
  private readonly reviewing = this.task(() => this.suppressions.load());
  private readonly subscriptions: vscode.Disposable;

  /** The project's findings, or undefined when they have to be merged again. */
  private merged: Promise<LocatedFinding[]> | undefined;
  private rated: RatedList = { findings: [], problems: [], isProvisional: false };
  /** The origins have changed since `rated` was drawn. */
  private isOutdated = false;

  constructor(
    private readonly session: Session,
    reportFiles: ReportFiles,
    private readonly suppressions: WorkspaceSuppressions,
    private readonly onChange: (snapshot: FindingsSnapshot) => void,
  ) {
    this.origins = new Origins(session, reportFiles, (hasLoaded) => {
      if (hasLoaded) {
        this.isOutdated = true;
        this.redraw({ aliases: true });
      } else {
        this.publish();
      }
    });
    const lookUpAgain = (): void => {
      this.ratings.expire();
      this.refining.restart();
    };
    this.subscriptions = vscode.Disposable.from(
      this.origins,
      this.drawing,
      this.refining,
      this.reviewing,
      suppressions.onDidChange(() => this.drawing.request()),
      session.onDidChangeAccount(lookUpAgain),
      session.onDidRefresh(lookUpAgain),
      session.onDidChangeScoring(() => {
        lookUpAgain();
        this.drawing.request();
      }),
      session.onDidUpdate((ids) => {
        this.ratings.expire(ids);
        this.refining.request();
      }),
    );
  }

  useOsv(isEnabled: boolean): void {
    this.origins.useOsv(isEnabled);
  }

  useService(): void {
    this.origins.useService();
  }

  settled(): Promise<void> {
    return settled([...this.origins.tasks, this.drawing, this.refining, this.reviewing]);
  }

  async failureOf(report: string): Promise<string | undefined> {
    await settled([this.origins.reportsTask]);
    return this.origins.failureOf(report);
  }

  async *search(query: string, signal?: AbortSignal): AsyncGenerator<FindingsSnapshot> {
    const { scoring } = this.session;
    const engine = await this.session.engine();
    await settled([this.origins.reportsTask, this.origins.osvTask]);
    const theirs = await this.searchService(engine, query, signal);
    // A query may ask for a verdict, so the project's findings need theirs first.
    const ratings = this.ratings.copy();
    while (await ratings.refine(engine, await this.ownFindings(), scoring, { signal }));
    const own = await ratings.rate(await this.merge(ratings), scoring);
    const ours = await searchOwnFindings(engine, own.findings, query, scoring, signal);
    let matches: readonly LocatedFinding[] = await this.withSuppressions(
      await withServiceFindings(ours.findings, theirs.findings),
    );
    for (let loading = true; loading;) {
      const { findings, problems: sourceProblems, isProvisional } = await ratings.rate(matches, scoring);
      const problems = [...theirs.problems, ...ours.problems, ...sourceProblems];
      const sourcesRead = Math.max(this.origins.sourcesRead, engine.service ? 1 : 0);
      [matches, loading] = [findings, isProvisional];
      yield { findings, problems, sourcesRead, loading };
      if (loading) {
        await ratings.refine(engine, matches, scoring, { signal });
      }
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A service that fails keeps nobody from the project's own findings, if there are any. */
  private async searchService(engine: Engine, query: string, signal?: AbortSignal): Promise<ServiceFindings> {
    if (!engine.service) {
      return { findings: [], problems: [] };
    }
    try {
      const options = { project: await this.origins.project(), scoring: this.session.scoring, signal };
      return await searchService(engine, engine.service.intel, query, options);
    } catch (error) {
      if (!(error instanceof LensError) || (await this.ownFindings()).length === 0) {
        throw error;
      }
      const message = `The service was not searched. ${error.message}`;
      return { findings: [], problems: [{ message, code: 'untyped', severity: 'error' }] };
    }
  }

  private task(work: (signal: AbortSignal) => Promise<unknown>): Task {
    return new Task(work, (error) => this.session.log.error(forLog(error)));
  }

  private redraw({ aliases }: { aliases: boolean }): void {
    if (aliases) {
      this.merged = undefined;
    }
    this.drawing.request();
  }

  private ownFindings(): Promise<LocatedFinding[]> {
    return (this.merged ??= this.merge(this.ratings));
  }

  private merge(ratings: Ratings): Promise<LocatedFinding[]> {
    const sightings = new Array<Sighting>().concat(
      ...this.origins.contributions.map((each) => each.sightings),
    );
    return mergeSightings(sightings, {
      base: commonFolder(workspaceRoots()),
      resolveAliases: () => Promise.resolve((id) => ratings.aliasesOf(id)),
    });
  }

  private async withSuppressions(findings: readonly LocatedFinding[]): Promise<LocatedFinding[]> {
    const marked: LocatedFinding[] = [];
    for await (const finding of inSlices(findings)) {
      const suppressed = this.suppressions.covering(finding) ?? null;
      marked.push(suppressed === finding.suppressed ? finding : { ...finding, suppressed });
    }
    return marked;
  }

  private async draw(): Promise<void> {
    const [own, { serviceFindings }] = [this.ownFindings(), this.origins];
    const all = await withServiceFindings(await own, serviceFindings);
    if (all.length > 0 && this.rated.findings.length === 0) {
      this.reviewing.request();
    }
    this.rated = await this.ratings.rate(await this.withSuppressions(all), this.session.scoring);
    this.isOutdated &&= own !== this.merged;
    this.publish();
    this.refining.request();
  }

  private async refine(signal: AbortSignal): Promise<void> {
    const options = { signal, onChange: (changed: { aliases: boolean }) => this.redraw(changed) };
    for (let hasMore = this.rated.findings.length > 0; hasMore;) {
      const engine = await this.session.engine();
      const { findings } = this.rated;
      // The user's own files come before the rest of a service's long list.
      const local = findings.filter(({ origin, file }) => origin === 'project' || file !== null);
      hasMore =
        (await this.ratings.refine(engine, local, this.session.scoring, options)) ||
        (await this.ratings.refine(engine, findings, this.session.scoring, options));
    }
  }

  private publish(): void {
    const { findings, problems: sourceProblems, isProvisional } = this.rated;
    const { problems, sourcesRead, tasks } = this.origins;
    this.onChange({
      findings,
      problems: [...problems, ...sourceProblems],
      sourcesRead,
      loading: isProvisional || this.isOutdated || tasks.some(({ running }) => running !== undefined),
    });
  }
}

/** With several roots, paths from the folder above them all tell the roots apart. */
function commonFolder(roots: readonly string[]): string | undefined {
  let [folder] = roots;
  for (const root of roots) {
    while (folder !== undefined && !isInside(folder, root)) {
      folder = folder === path.dirname(folder) ? undefined : path.dirname(folder);
    }
  }
  return folder;
}
