import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { forLog, isCancellation, LensError, errorMessage } from '../../base/errors';
import { isCveId } from '../../model/ids';
import { Latest } from '../../base/latest';
import type { Route, Section, SectionName, Sections, SectionValues } from '../../webview/messages';
import { Notices } from '../../model/notices';
import type { Problem } from '../../model/problems';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import type { ScoringSettings } from '../settings';
import { LOADERS } from './loaders';

function routeSections({ page, id }: Route): SectionName[] {
  if (page === 'finding') {
    return ['source', 'finding', 'findingCves'];
  }
  if (!isCveId(id)) {
    return ['source', 'answer', 'impact'];
  }
  return page === 'detail'
    ? ['source', 'answer', 'impact', 'indicators', 'malware']
    : ['source', 'answer', 'scores', 'changes'];
}

/** Loads one page's sections and keeps them current, until it is disposed. */
export class PageLoader implements vscode.Disposable {
  readonly sections: Sections = {};
  private readonly names: readonly SectionName[];
  private readonly loads = new Map<SectionName, Latest>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly route: Route,
    private readonly services: {
      readonly cveData: CveData;
      readonly settings: ScoringSettings;
      readonly log: vscode.LogOutputChannel;
      readonly findings: WorkspaceFindings;
    },
    private readonly onDidChange: (changed: Sections) => void,
  ) {
    this.names = routeSections(route);
    this.subscriptions = vscode.Disposable.from(
      services.cveData.onDidUpdate((ids) => {
        const records = this.sections.answer?.value?.records ?? this.sections.findingCves?.value ?? [];
        const shown = [route.id, ...records.map((each) => each.id)];
        if (!ids || shown.some((id) => ids.has(id))) {
          this.reload('answer', ...(this.isServiceFinding ? [] : (['findingCves'] as const)));
        }
      }),
      services.settings.onDidChange(() => this.reload('finding')),
      services.findings.impacts.onDidChange(() => this.reload('impact')),
      services.findings.onDidChange(() => {
        this.reload(...(this.isServiceFinding ? [] : (['finding', 'findingCves'] as const)));
      }),
    );
    for (const name of this.names) {
      this.sections[name] = { isLoading: true, notices: [] };
      void this.load(name);
    }
  }

  async retry(section: string): Promise<void> {
    const name = this.names.find((each) => each === section);
    if (name) {
      this.set(name, { ...this.sections[name], isLoading: true, problem: undefined, notices: [] });
      const { cveData, findings } = this.services;
      cveData.loadedEngine?.retryFailures();
      findings.retry();
      await this.load(name);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const load of this.loads.values()) {
      load.cancel();
    }
  }

  /** Such a finding is not cached, so asking for it again at each update would be a request each time. */
  private get isServiceFinding(): boolean {
    return this.sections.finding?.value?.origin === 'service';
  }

  private reload(...names: SectionName[]): void {
    for (const name of names.filter((each) => this.names.includes(each))) {
      void this.load(name);
    }
  }

  /** What is shown stays until there is something newer. Only a section's latest load updates it. */
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it ties a loader to its section
  private async load<Name extends SectionName>(name: Name): Promise<void> {
    const { cveData, settings, findings } = this.services;
    const latest = this.loads.get(name) ?? new Latest();
    this.loads.set(name, latest);
    const signal = latest.start();

    const notices = new Notices();
    const publish = (section: Omit<Section<SectionValues[Name]>, 'notices'>): void => {
      if (!signal.aborted) {
        this.set(name, { ...section, notices: notices.problems });
      }
    };
    try {
      const engine = await cveData.engine();
      const value = await LOADERS[name](this.route.id, {
        engine,
        findings,
        scoring: settings.scoring,
        options: { signal, onNotice: notices.onNotice },
        onPartial: (value) => publish({ isLoading: this.sections[name]?.isLoading ?? true, value }),
      });
      publish({ isLoading: false, value });
    } catch (error) {
      if (!signal.aborted) {
        publish({ isLoading: false, value: this.get(name)?.value, problem: this.problemOf(error) });
      }
    }
  }

  private problemOf(error: unknown): Problem<'call-failed'> {
    const kind = error instanceof LensError ? error.kind : undefined;
    if (!kind && !isCancellation(error)) {
      this.services.log.error(forLog(error));
    }
    return { code: 'call-failed', severity: 'error', failure: { kind, message: errorMessage(error) } };
  }

  private get<Name extends SectionName>(name: Name): Section<SectionValues[Name]> | undefined {
    return this.sections[name];
  }

  private set<Name extends SectionName>(name: Name, section: Section<SectionValues[Name]>): void {
    if (!isDeepStrictEqual(section, this.sections[name])) {
      const changed: Sections<Name> = {};
      changed[name] = section;
      Object.assign(this.sections, changed);
      this.onDidChange(changed);
    }
  }
}
