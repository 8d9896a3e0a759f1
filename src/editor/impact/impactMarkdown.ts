import * as vscode from 'vscode';
import { escapeMarkdown } from '../../base/escape';
import {
  hasUpgrade,
  type Impact,
  isImpactPending,
  isImpactUnavailable,
  type ProjectPackage,
} from '../../model/impact';
import {
  affectedPackages,
  CHECKING,
  describeImpact,
  fixSentence,
  IMPACT_ICONS,
  IMPACT_TITLES,
  packageTitle,
} from '../../impact/wording';
import { describeProblem, isFailure } from '../../model/problems';
import { count, truncate } from '../../model/wording';
import { commandLink } from '../commands';
import { showPath } from '../workspaceFiles';

const MAX_PLACE_LENGTH = 80;
const MAX_NOTE_LENGTH = 160;

/** The hover's answer for this project. Without an answer, it says that one is on its way. */
export function impactMarkdown(impact: Impact | undefined): string {
  if (impact?.status !== 'affected' && !vscode.workspace.workspaceFolders?.length) {
    return '';
  }
  if (!impact || isImpactPending(impact)) {
    return `*${CHECKING}*`;
  }
  const [first, ...others] = affectedPackages(impact);
  const note = impact.problems.find((problem) => !isFailure(problem));
  return [
    `$(${IMPACT_ICONS[impact.status]}) **${IMPACT_TITLES[impact.status]}:**`,
    first ? affectedMarkdown(first) : escapeMarkdown(describeImpact(impact, showPath)),
    first && hasUpgrade(first) && commandLink('Upgrade', 'cveLens.showFixPlan', impact.id),
    others.length > 0 &&
      `· ${commandLink(count(others.length, 'more place'), 'cveLens.showDetail', impact.id)}`,
    isImpactUnavailable(impact) && commandLink('Retry', 'cveLens.refresh'),
    note && `*${escapeMarkdown(truncate(describeProblem(note), MAX_NOTE_LENGTH))}*`,
  ]
    .filter(Boolean)
    .join(' ');
}

function affectedMarkdown(used: ProjectPackage): string {
  const { file, line, asset } = used;
  const place = file
    ? lineLink(escapeMarkdown(showPath(file)), file, line)
    : asset && escapeMarkdown(truncate(asset, MAX_PLACE_LENGTH));
  return `${escapeMarkdown(packageTitle(used))}${place ? ` in ${place}` : ''}. ${escapeMarkdown(fixSentence(used))}`.trim();
}

function lineLink(title: string, file: string, line: number | null): string {
  const uri = vscode.Uri.file(file).with({ fragment: line ? `L${line}` : '' });
  return `[${title}](${uri.toString()})`;
}
