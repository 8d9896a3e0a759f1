import { noop } from 'es-toolkit';
import * as vscode from 'vscode';
import type { Answer } from '../../model/answer';
import { escapeMarkdown, plainLabel } from '../../base/escape';
import { formatDay, SECOND } from '../../base/time';
import { assessAnswer, worstFirst } from '../../model/verdict';
import { joinParts, verdictLine } from '../../model/wording';
import type { StoredAlert } from '../../cve/watch/watchStore';
import { answerMarkdown } from '../answerMarkdown';
import { command } from '../commands';
import type { CveData } from '../cveData';
import type { ScoringSettings } from '../settings';
import { ScoreModel } from '../sidebar/scoreModel';
import { verdictIcon } from '../verdictIcons';
import type { WatchList } from './watchList';

export interface WatchRow {
  readonly advisoryId: string;
  readonly answer: Answer;
  readonly alerts: readonly StoredAlert[];
}

const isUnread = ({ alerts }: WatchRow): boolean => alerts.some(({ state }) => state === 'unread');

/** A row for each CVE that is watched or has changed: the unread first, then worst first. */
export class WatchTree implements vscode.TreeDataProvider<WatchRow> {
  readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changeEmitter.event;

  private scoreModel = new ScoreModel(noop);

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    private readonly watchList: WatchList,
    private readonly onModel: (name: string) => void,
  ) {}

  get ids(): string[] {
    return [...this.watchList.alerts.map(({ id }) => id), ...this.watchList.ids];
  }

  async getChildren(): Promise<WatchRow[]> {
    const engine = await this.cveData.engine();
    const answers = await engine.lookUp(this.ids, {
      depth: 'quick',
      priority: 'visible',
      timeoutMs: SECOND,
    });
    const { scoring } = this.settings;
    this.scoreModel = new ScoreModel(this.onModel);
    return [...answers.values()]
      .map((answer) => ({
        advisoryId: answer.id,
        answer,
        alerts: this.watchList.alerts.filter(({ id }) => id === answer.id),
      }))
      .sort(
        (a, b) =>
          Number(isUnread(b)) - Number(isUnread(a)) ||
          worstFirst(assessAnswer(a.answer, scoring), assessAnswer(b.answer, scoring)),
      );
  }

  getTreeItem(row: WatchRow): vscode.TreeItem {
    const { advisoryId: id, answer, alerts } = row;
    const assessment = assessAnswer(answer, this.settings.scoring);
    const description = plainLabel(
      joinParts(...alerts.map(({ message }) => message)) || verdictLine(assessment, this.scoreModel.format),
    );
    const tooltip = answerMarkdown(answer, this.cveData, this.settings);
    for (const { message, raised_at } of alerts) {
      tooltip.appendMarkdown(`\n\n$(bell) Detected on ${formatDay(raised_at)}: ${escapeMarkdown(message)}`);
    }
    return {
      id,
      label: id,
      description,
      tooltip,
      iconPath: isUnread(row)
        ? new vscode.ThemeIcon('bell-dot', new vscode.ThemeColor('notificationsWarningIcon.foreground'))
        : verdictIcon(assessment.verdict),
      accessibilityInformation: { label: `${isUnread(row) ? 'Unread: ' : ''}${id}, ${description}` },
      contextValue: ['cve', this.watchList.has(id) && 'watched', alerts.length > 0 && 'changed']
        .filter(Boolean)
        .join(' '),
      command:
        alerts.length > 0
          ? command('Show History', 'cveLens.openChange', id)
          : command('Show Details', 'cveLens.showDetail', id),
    };
  }
}
