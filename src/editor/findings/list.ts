import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import type { LocatedFinding } from '../../core/findings';
import { inSlices } from '../../intel/copy/slices';
import { mergeSightings } from '../../intel/findings/merge';
import { gapProblems, type RatedList, Ratings } from '../../intel/findings/ratings';
import { searchOwnFindings } from '../../intel/findings/search';
import { searchService, withServiceFindings } from '../../intel/findings/service';
import type { Sighting } from '../../intel/findings/sighting';
import { isInside } from '../../intel/findings/targets';
import type { Session } from '../session';
import type { WorkspaceSuppressions } from '../suppressions/workspaceSuppressions';
import { Origins, workspaceRoots } from './origins';
import type { ReportFiles } from './reportFiles';
import { settled, Task } from './task';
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
  private rated: RatedList = { findings: [], gaps: [], isProvisional: false };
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
      session.onDidReset(lookUpAgain),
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
    const project = await this.origins.project();
    const theirs = engine.service
      ? await searchService(engine, engine.service.intel, query, { project, scoring, signal })
      : { findings: [], problems: [] };
    await settled([this.origins.reportsTask, this.origins.osvTask]);
    // A query may ask for a verdict, so the project's findings need theirs first.
    const ratings = this.ratings.copy();
    while (await ratings.refine(engine, await this.ownFindings(), scoring, { signal }));
    const own = await ratings.rate(await this.merge(ratings), scoring);
    const ours = await searchOwnFindings(engine, own.findings, query, scoring, signal);
    let matches: readonly LocatedFinding[] = await this.withSuppressions(
      await withServiceFindings(ours.findings, theirs.findings),
    );
    for (let loading = true; loading;) {
      const { findings, gaps, isProvisional } = await ratings.rate(matches, scoring);
      const problems = [...theirs.problems, ...ours.problems, ...gapProblems(gaps)];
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

  private task(work: (signal: AbortSignal) => Promise<unknown>): Task {
    return new Task(work, (error) =>
      this.session.log.error(error instanceof Error ? error : messageOf(error)),
    );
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
    const onChange = (changed: { aliases: boolean }): void => this.redraw(changed);
    while (
      this.rated.findings.length > 0 &&
      (await this.ratings.refine(await this.session.engine(), this.rated.findings, this.session.scoring, {
        signal,
        onChange,
      }))
    );
  }

  private publish(): void {
    const { findings, gaps, isProvisional } = this.rated;
    const { problems, sourcesRead, tasks } = this.origins;
    this.onChange({
      findings,
      problems: [...problems, ...gapProblems(gaps)],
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
