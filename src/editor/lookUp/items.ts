import * as vscode from 'vscode';
import { findOldAdvisories } from '../../model/coverage';
import type { Answer } from '../../model/answer';
import { plainLabel } from '../../base/escape';
import { type Impact, isImpactPending } from '../../model/impact';
import { describeImpact, IMPACT_ICONS, IMPACT_TITLES } from '../../impact/wording';
import type { Scoring } from '../../model/models';
import { summarize } from '../../cve/summary';
import { type Assessment, isRejectedDuplicate } from '../../model/verdict';
import { joinParts, opening, truncate, verdictLine, formatAge } from '../../model/wording';
import { verdictIcon } from '../verdictIcons';
import { showPath } from '../workspaceFiles';

export interface LookUpItem extends vscode.QuickPickItem {
  readonly id?: string;
  /** Choosing it opens Search CVEs. */
  readonly query?: string;
}

const DETAIL_LENGTH = 200;

export function answerItem(answer: Answer, scoring: Scoring, isSample = false): LookUpItem {
  const { id, cveId, assessment, lines, caveats } = summarize(answer, scoring, isSample);
  const description = answer.records.find((each) => each.id === cveId)?.description;
  const problem = assessment.verdict === 'unknown' ? caveats[0] : undefined;
  const item = verdictItem(id, assessment, description ?? '');
  return {
    ...item,
    description: joinParts(isRejectedDuplicate(answer) && 'Rejected', item.description),
    detail: problem ? plainLabel(problem) : item.detail || plainLabel(lines[0] ?? ''),
  };
}

export function verdictItem(id: string, assessment: Assessment, description: string): LookUpItem {
  return {
    id,
    label: id,
    iconPath: verdictIcon(assessment.verdict),
    description: plainLabel(verdictLine(assessment)),
    detail: plainLabel(opening(description, DETAIL_LENGTH)),
    alwaysShow: true,
  };
}

/** The row of an id that affects the project says where, in place of the description. */
export function withImpact(item: LookUpItem, impact: Impact | undefined): LookUpItem {
  if (!impact || isImpactPending(impact)) {
    return item;
  }
  const title = IMPACT_TITLES[impact.status];
  const place = describeImpact(impact, showPath);
  const age = findOldAdvisories(impact.problems);
  const dated = age ? ` (advisories of ${formatAge(age)})` : '';
  return impact.status === 'affected'
    ? { ...item, detail: `$(${IMPACT_ICONS.affected}) ${title}: ${plainLabel(place)}` }
    : { ...item, description: joinParts(item.description, title.toLowerCase() + dated) };
}

/** It can be chosen before its answer arrives. */
export function pendingItem(id: string): LookUpItem {
  return { id, label: id, iconPath: new vscode.ThemeIcon('loading~spin'), alwaysShow: true };
}

export function failedItem(id: string, cause: string): LookUpItem {
  return { id, label: id, iconPath: verdictIcon('unknown'), detail: plainLabel(cause), alwaysShow: true };
}

export function searchItem(query: string): LookUpItem {
  const label = plainLabel(`Search CVEs for "${truncate(query, 60)}"`);
  return { query, label, iconPath: new vscode.ThemeIcon('search'), alwaysShow: true };
}

export function noteItem(note: string): LookUpItem {
  return { label: plainLabel(note), iconPath: new vscode.ThemeIcon('info'), alwaysShow: true };
}

export function separatorItem(label: string): LookUpItem {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}
