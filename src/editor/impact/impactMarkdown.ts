import * as vscode from 'vscode';
import { escapeMarkdown } from '../../base/escape';
import { BRIEF, type RecordFact } from '../../cve/recordFacts';
import { shortName } from '../../model/findingTitle';
import { type Impact, isImpactPending, type ProjectPackage } from '../../model/impact';
import {
  affectedPackages,
  CHECKING,
  describeImpact,
  fixSentence,
  IMPACT_ICONS,
  IMPACT_TITLES,
  packageFacts,
  packageTitle,
} from '../../impact/wording';
import { count, truncate } from '../../model/wording';
import { commandLink } from '../commands';
import { LINE_BREAK } from '../hoverLayout';
import { showPath } from '../workspaceFiles';
import { usageMarkdown } from './codeUsage';

const MAX_PLACE_LENGTH = 50;
const MAX_ANSWER_LENGTH = 130;

/**
 * The hover's answer for this project. Where the project does not use the package, it goes on to say what is
 * affected: a package, or else the record's product.
 */
export function impactMarkdown(impact: Impact | undefined, facts: readonly RecordFact[]): string {
  const [fact] = [
    ...packageFacts(impact?.listed ?? [], BRIEF),
    ...facts.filter(({ key }) => key === 'affected'),
  ];
  const first = impact?.packages[0];
  const isUsed = impact !== undefined && impact.packages.length > 0;
  return [
    (impact?.status === 'affected' || vscode.workspace.workspaceFolders?.length) && statusMarkdown(impact),
    impact && first?.codeUsage && usageMarkdown(first.codeUsage, { id: impact.id, index: 0 }),
    !isUsed && fact && `**${fact.label}:** ${escapeMarkdown(fact.text)}`,
  ]
    .filter(Boolean)
    .join(LINE_BREAK);
}

function statusMarkdown(impact: Impact | undefined): string {
  if (!impact || isImpactPending(impact)) {
    return `*${CHECKING}*`;
  }
  const [first, ...others] = affectedPackages(impact);
  const answer = describeImpact(impact, showPath);
  return [
    `$(${IMPACT_ICONS[impact.status]}) **${IMPACT_TITLES[impact.status]}:**`,
    first
      ? affectedMarkdown(first)
      : escapeMarkdown(impact.status === 'unknown' ? truncate(answer, MAX_ANSWER_LENGTH) : answer),
    others.length > 0 && commandLink(count(others.length, 'more place'), 'cveLens.showDetail', impact.id),
  ]
    .filter(Boolean)
    .join(' ');
}

function affectedMarkdown(used: ProjectPackage): string {
  const { file, line, asset } = used;
  const place = file
    ? lineLink(escapeMarkdown(shortPath(file)), file, line)
    : asset && escapeMarkdown(truncate(asset, MAX_PLACE_LENGTH));
  return `${escapeMarkdown(packageTitle({ ...used, name: used.name && shortName(used.name) }))}${place ? ` in ${place}` : ''}. ${escapeMarkdown(fixSentence(used))}`.trim();
}

function shortPath(file: string): string {
  const shown = showPath(file);
  return shown.length > MAX_PLACE_LENGTH ? `…${shown.slice(-MAX_PLACE_LENGTH)}` : shown;
}

function lineLink(title: string, file: string, line: number | null): string {
  const uri = vscode.Uri.file(file).with({ fragment: line ? `L${line}` : '' });
  return `[${title}](${uri.toString()})`;
}
