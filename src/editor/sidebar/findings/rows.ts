import * as vscode from 'vscode';
import type { Answer } from '../../../model/answer';
import {
  decidingIds,
  findingIds,
  isSuppressible,
  type RatedFinding,
  UNCOUNTED,
  type Uncounted,
} from '../../../model/findings';
import { summaryMarkdown } from '../../../cve/summaryMarkdown';
import { Notices } from '../../../model/notices';
import type { Problem } from '../../../model/problems';
import { summarize } from '../../../cve/summary';
import { isAtLeast, type Verdict } from '../../../model/verdict';
import {
  count,
  formatNumber,
  formatThreshold,
  joinParts,
  VERDICT_LABELS,
  verdictText,
} from '../../../model/wording';
import { answerMarkdown } from '../../answerMarkdown';
import { command } from '../../commands';
import type { CveData } from '../../cveData';
import type { ScoringSettings } from '../../settings';
import { verdictIcon } from '../../verdictIcons';
import { cveRow, worstAnswer } from '../cveRows';
import { listAnswer, type ListedCve, listRecord, worstCveFirst } from '../listedCve';
import { Loads } from '../loads';
import type { RowPage, Row } from '../row';
import { loadedRows, noteRow, noticeRow, openFile } from '../stateRows';
import { type Arrangement, type FindingGroup, type Grouping } from './arrange';
import { findingMarkdown, findingRowText, groupWords } from './wording';
import { showPath } from '../../workspaceFiles';

/** A search or a filter that leaves no more than this shows them all, with no group to open. */
const FEW_MATCHES = 20;

/** A finding on an operating system can have thousands of CVEs, and a tooltip can't wait for them all. */
const MAX_TOOLTIP_CVES = 20;

const UNCOUNTED_ROWS: Record<Uncounted, Record<'label' | 'icon' | 'meaning', string>> = {
  suppressed: {
    label: 'Suppressed',
    icon: 'bell-slash',
    meaning: 'An ignore file or the report suppresses these.',
  },
  outdated: {
    label: 'Outdated',
    icon: 'history',
    meaning: 'The version in the report is no longer installed. Run the scanner again.',
  },
  closed: { label: 'Closed', icon: 'archive', meaning: 'The service has closed or resolved these.' },
};

interface FindingCves {
  readonly cves: readonly ListedCve[];
  readonly notes: readonly Problem[];
}

/** The view opens on what needs action. A long list of low-priority findings stays folded. */
function startsOpen({ worst, findings }: FindingGroup, index: number, grouping: Grouping): boolean {
  const needsAction = isAtLeast(worst.assessment.verdict, 'likely');
  // The packages are a to-do list by themselves, which an open one would push out of sight.
  const leads = index === 0 && grouping !== 'package';
  return (
    (needsAction && grouping === 'verdict') || (leads && (needsAction || findings.length <= FEW_MATCHES))
  );
}

/** The rows of groups, of findings and of their CVEs. */
export class FindingRows implements vscode.Disposable {
  private readonly cves: Loads<FindingCves>;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly cveData: CveData,
    private readonly settings: ScoringSettings,
    log: vscode.LogOutputChannel,
    redraw: () => void,
  ) {
    this.cves = new Loads(log, redraw);
    this.subscriptions = vscode.Disposable.from(
      this.cves,
      cveData.onWillChangeSource(() => this.cves.clear()),
      cveData.onDidRefresh(() => {
        this.cves.clear();
        redraw();
      }),
      settings.onDidChange(() => this.cves.expire(() => true)),
      cveData.onDidUpdate((ids) =>
        this.cves.expire(
          (key, value) =>
            key.startsWith('project') && (!ids || !value || value.cves.some(({ id }) => ids.has(id))),
        ),
      ),
    );
  }

  of(arrangement: Arrangement, page: RowPage, isNarrowed: boolean): Row[] {
    const { grouping, groups, uncounted, matches } = arrangement;
    const opensAll = isNarrowed && matches <= FEW_MATCHES;
    const rows = page.of(groups, (group, index) => {
      const isOpen = opensAll || startsOpen(group, index, grouping);
      // The editor keeps a row open or folded for as long as its key lasts.
      const key = [grouping, group.key, isOpen, isNarrowed].join(' ');
      return { ...this.groupRow(group, arrangement), key, isOpen };
    });
    const apart = UNCOUNTED.filter((why) => uncounted[why].length > 0).map((why): Row => ({
      key: why,
      label: UNCOUNTED_ROWS[why].label,
      description: joinParts(formatNumber(uncounted[why].length), 'not counted'),
      icon: new vscode.ThemeIcon(UNCOUNTED_ROWS[why].icon),
      tooltip: () => UNCOUNTED_ROWS[why].meaning,
      isOpen: isNarrowed && matches === 0,
      children: (below) => below.of(uncounted[why], (rated) => this.findingRow(rated, below)),
    }));
    return [...rows, ...apart];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private groupRow(group: FindingGroup, arrangement: Arrangement): Omit<Row, 'key'> {
    const { grouping } = arrangement;
    const { verdict } = group.worst.assessment;
    const isVerdict = grouping === 'verdict';
    return {
      ...groupWords(group, grouping),
      icon: verdictIcon(verdict),
      iconLabel: isVerdict ? undefined : `worst: ${VERDICT_LABELS[verdict]}`,
      tooltip: isVerdict
        ? () => `${count(group.findings.length, 'finding')}. ${this.meaningOf(verdict)}`
        : undefined,
      children: (page) => page.of(group.findings, (rated) => this.findingRow(rated, page, arrangement)),
    };
  }

  private meaningOf(verdict: Verdict): string {
    const threshold = formatThreshold(this.settings.scoring.likelyThreshold);
    return {
      exploited: 'On the known-exploited list, reported as exploited, or a malicious package.',
      likely: `The score, which is the chance of exploitation, is ${threshold} or more.`,
      'exploit-available': 'A public exploit is listed.',
      unknown: 'There is no score, or exploitation could not be checked. That does not mean safe.',
      unlikely: `Not known to be exploited, no public exploit, and a score below ${threshold}.`,
    }[verdict];
  }

  private findingRow(rated: RatedFinding, { formatScore }: RowPage, arrangement?: Arrangement): Row {
    const { assessment, origin, file, line, suppressed } = rated;
    const findingId = rated.id;
    const ids = decidingIds(rated);
    const answerFor = async (signal?: AbortSignal): Promise<Answer | undefined> =>
      ids.length > 0 && ids.length <= MAX_TOOLTIP_CVES
        ? worstAnswer(ids, this.cveData, this.settings, signal)
        : undefined;
    const children = (page: RowPage): Row[] => this.cveRows(rated, page);
    return {
      ...findingRowText(rated, formatScore, arrangement),
      key: findingId,
      icon: verdictIcon(assessment.verdict),
      iconLabel: arrangement?.grouping === 'verdict' ? verdictText(assessment) : undefined,
      tags: [
        'finding',
        ids.length === 1 && 'cve',
        suppressed ? 'suppressed' : isSuppressible(rated) && 'suppressible',
      ],
      findingId,
      advisoryId: ids.length === 1 ? ids[0] : findingIds(rated)[0],
      command: file ? openFile(file, line) : command('Show Finding', 'cveLens.showFinding', findingId),
      children: origin === 'service' || ids.length > 0 ? children : undefined,
      tooltip: async (signal) => {
        const answer = await answerFor(signal);
        const tooltip = answer
          ? answerMarkdown(answer, this.cveData, this.settings)
          : new vscode.MarkdownString('', true);
        tooltip.value = [findingMarkdown(rated, showPath), tooltip.value].filter(Boolean).join('\n\n---\n\n');
        return tooltip;
      },
      markdown: async () => {
        const answer = await answerFor();
        const cve = answer && summaryMarkdown(summarize(answer, this.settings.scoring));
        return [findingMarkdown(rated, showPath), cve].filter(Boolean).join('\n\n');
      },
    };
  }

  private cveRows(rated: RatedFinding, page: RowPage): Row[] {
    const key = [rated.origin, rated.id, ...decidingIds(rated)].join(' ');
    return loadedRows(
      this.cves.get(key, (signal) => this.fetchCves(rated, signal)),
      () => this.cves.expire((each) => each === key),
      ({ cves, notes }) => [
        ...notes.map(noticeRow),
        ...page.of(cves, (cve) => cveRow(cve, page, this.cveData, this.settings)),
        ...(cves.length + notes.length === 0 ? [noteRow('No CVE is linked to this finding.')] : []),
      ],
    );
  }

  private async fetchCves(rated: RatedFinding, signal: AbortSignal): Promise<FindingCves> {
    const engine = await this.cveData.engine();
    const { scoring } = this.settings;
    if (rated.origin === 'project' || !engine.service) {
      const answers = await engine.lookUp(decidingIds(rated), {
        depth: 'summary',
        priority: 'asked',
        signal,
      });
      return {
        cves: [...answers.values()].map((each) => listAnswer(each, scoring)).sort(worstCveFirst),
        notes: [],
      };
    }
    const notices = new Notices();
    const records = await engine.service.intel.findingCves(rated.id, {
      signal,
      onNotice: notices.onNotice,
    });
    return {
      cves: records.map((record) => listRecord(record, scoring)).sort(worstCveFirst),
      notes: notices.problems,
    };
  }
}
