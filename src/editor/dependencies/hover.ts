import type * as vscode from 'vscode';
import { escapeMarkdown } from '../../base/escape';
import { describeUsage } from '../../model/usage';
import { isCounted, isSuppressible } from '../../model/findings';
import type { FixStep } from '../../model/fixPlan';
import { stepTitle } from '../../model/fixWording';
import { formatNumber, joinParts, truncate, verdictLine } from '../../model/wording';
import { commandLink, trustedMarkdown } from '../commands';
import { verdictGlyph } from '../verdictIcons';
import { toMarkTarget } from './actions';
import type { MarkedFinding, RatedMark } from './groups';
import { shownId, markSummary, nextSteps, openFindings, markSubject } from './wording';

const MAX_LISTED = 10;

export function markMarkdown(
  file: string,
  mark: RatedMark,
  step: FixStep | undefined,
): vscode.MarkdownString {
  const { fix, notChecked, findings } = mark;
  const target = toMarkTarget(file, mark);
  const listed = [...openFindings(mark), ...findings.filter(({ suppressed }) => suppressed)].slice(
    0,
    MAX_LISTED,
  );
  const remarks = [
    notChecked && `Not checked with OSV, as ${notChecked}.`,
    fix?.requested && nextSteps(mark),
    ...new Set(openFindings(mark).map(({ stale }) => stale)),
  ];
  const paragraphs = [
    joinParts(`**${escapeMarkdown(markSubject(mark))}**`, escapeMarkdown(markSummary(mark))),
    escapeMarkdown(usageLine(mark)),
    findings.some(isCounted) &&
      joinParts(
        step &&
          commandLink(`$(arrow-up) ${escapeMarkdown(stepTitle(step))}`, 'cveLens.takeFixStep', step.key),
        commandLink('Fix Plan', 'cveLens.showFixPlan'),
      ),
    ...remarks.map((remark) => remark && `*${escapeMarkdown(remark)}*`),
    ...listed.map(findingMarkdown),
    findings.length > listed.length &&
      commandLink(`Show all ${formatNumber(findings.length)}`, 'cveLens.showDependency', target),
  ];
  return trustedMarkdown(paragraphs.filter(Boolean).join('\n\n'), [
    'cveLens.showDetail',
    'cveLens.showHistory',
    'cveLens.showFinding',
    'cveLens.suppress',
    'cveLens.unsuppress',
    'cveLens.takeFixStep',
    'cveLens.showFixPlan',
    'cveLens.showDependency',
  ]);
}

function usageLine({ usage, findings }: RatedMark): string {
  const findingsShowPath = findings.some((finding) => finding.path.length > 0);
  return describeUsage(findingsShowPath ? { ...usage, path: [] } : usage);
}

function findingMarkdown(marked: MarkedFinding): string {
  const { id: findingId, title, assessment, suppressed, path, isOwn } = marked;
  const id = shownId(marked);
  const cveId = marked.cveIds[0];
  const name = `**${escapeMarkdown(id)}**`;
  const headline = joinParts(
    `${suppressed ? '$(bell-slash)' : verdictGlyph(assessment.verdict)} ${cveId ? commandLink(name, 'cveLens.showDetail', cveId) : name}`,
    suppressed && 'Suppressed',
    marked.failsGate && '**Fails the gate**',
    escapeMarkdown(verdictLine(assessment)),
    commandLink('Finding', 'cveLens.showFinding', findingId),
    cveId && commandLink('History', 'cveLens.showHistory', cveId),
    suppressed
      ? commandLink('Unsuppress', 'cveLens.unsuppress', { findingId })
      : isSuppressible(marked) && commandLink('Suppress', 'cveLens.suppress', { findingId }),
  );
  const fixed = isOwn ? null : marked.fixedVersion;
  const details = [
    suppressed ?? (title !== id && title && truncate(title, 90)),
    path.length > 0 && joinParts(`Via ${path.join(' → ')}`, fixed && `fixed in ${fixed}`),
  ];
  return [headline, ...details.map((detail) => detail && escapeMarkdown(detail))]
    .filter(Boolean)
    .join('  \n');
}
