import * as vscode from 'vscode';
import {
  type Decision,
  defaultExpiry,
  EXPIRY_HINT,
  explainLateExpiry,
  isReason,
  REASON_HINT,
  type Justification,
  JUSTIFICATIONS,
  parseExpiry,
  type TriageResolution,
  RESOLUTION_LABELS,
} from '../../model/decisions';
import { plainLabel } from '../../base/escape';
import { count, joinParts } from '../../model/wording';
import type { Destination } from '../../suppressions/destinations';
import { showPath } from '../workspaceFiles';

// Each prompt resolves to undefined if the user cancels it.

const JUSTIFICATION_LABELS: Record<Justification, string> = {
  component_not_present: 'The package is not in the product',
  vulnerable_code_not_present: 'The vulnerable code is not in the product',
  vulnerable_code_not_in_execute_path: 'The vulnerable code never runs',
  vulnerable_code_cannot_be_controlled_by_adversary: 'An attacker cannot control the vulnerable code',
  inline_mitigations_already_exist: 'Built-in protections prevent the attack',
};

export async function askResolution(
  title: string,
  isExploited: boolean,
): Promise<TriageResolution | undefined> {
  const items: (vscode.QuickPickItem & { resolution?: TriageResolution })[] = [
    { label: RESOLUTION_LABELS['risk-accepted'], resolution: { kind: 'risk-accepted' } },
    { label: RESOLUTION_LABELS['fix-planned'], resolution: { kind: 'fix-planned' } },
    { label: 'published in OpenVEX', kind: vscode.QuickPickItemKind.Separator },
    ...JUSTIFICATIONS.map((justification) => ({
      label: RESOLUTION_LABELS['not-affected'],
      description: JUSTIFICATION_LABELS[justification],
      resolution: { kind: 'not-affected', justification } as const,
    })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: plainLabel(title),
    placeHolder: `${isExploited ? 'This is being exploited. ' : ''}What is your decision?`,
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return picked?.resolution;
}

/** @param evidence The start of the reason, which the user can go on from or remove. */
export async function askReason(title: string, evidence = ''): Promise<string | undefined> {
  return vscode.window.showInputBox({
    title: plainLabel(title),
    prompt: 'Why is it safe to ignore?',
    placeHolder: 'Reason',
    value: evidence,
    valueSelection: [evidence.length, evidence.length],
    ignoreFocusOut: true,
    validateInput: (text) => (isReason(text) ? undefined : REASON_HINT),
  });
}

/**
 * A day, or null for no expiry.
 * @param maxDays The policy's limit.
 */
export async function askExpiry(
  title: string,
  need: 'required' | 'suggested' | 'optional',
  maxDays: number | undefined,
): Promise<string | null | undefined> {
  const limit = maxDays === undefined ? undefined : `; the policy allows ${count(maxDays, 'day')}`;
  const typed = await vscode.window.showInputBox({
    title: plainLabel(title),
    prompt: `Expiry: a date, or a number of days${limit ?? (need === 'required' ? '' : '; empty for none')}`,
    value: need === 'optional' && !limit ? '' : defaultExpiry(maxDays),
    ignoreFocusOut: true,
    validateInput(text) {
      const day = parseExpiry(text) ?? null;
      return day || (need !== 'required' && !text.trim()) ? explainLateExpiry(day, maxDays) : EXPIRY_HINT;
    },
  });
  return typed === undefined ? undefined : (parseExpiry(typed) ?? null);
}

export async function askAuthor(title: string): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: plainLabel(title),
    prompt: 'Who is the author of the OpenVEX document?',
    placeHolder: 'A person or an organization',
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : 'OpenVEX needs an author.'),
  });
  return typed?.trim();
}

/** Lists the files, all ticked, and offers the wider scope where a format has one. */
export async function askDestinations(
  title: string,
  destinations: readonly Destination[],
): Promise<{ destinations: Destination[]; scope: Decision['scope'] } | undefined> {
  const wider = { label: 'Apply to every package with this id', description: 'instead of only this package' };
  const canWiden = destinations.some(({ format, kind }) => kind.hasScope && format !== 'openVex');
  const items: (vscode.QuickPickItem & { destination?: Destination })[] = [
    ...destinations.map((destination) => ({ ...describe(destination), picked: true, destination })),
    ...(canWiden ? [{ label: 'scope', kind: vscode.QuickPickItemKind.Separator }, wider] : []),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: plainLabel(title),
    placeHolder: 'Choose the files to write',
    canPickMany: true,
    ignoreFocusOut: true,
  });
  const chosen = picked?.flatMap(({ destination }) => destination ?? []) ?? [];
  return chosen.length > 0
    ? { destinations: chosen, scope: picked?.includes(wider) ? 'all' : 'package' }
    : undefined;
}

function describe({ file, kind, exists, targets }: Destination): vscode.QuickPickItem {
  const { tool, hasScope, hasExpiry } = kind;
  const ids = [...new Set(targets.map(({ id }) => id))];
  return {
    label: tool,
    description: plainLabel(`${showPath(file)}${exists ? '' : ' (new)'}`),
    detail: plainLabel(
      joinParts(
        ids.length > 2 ? `${ids.length} ids` : ids.join(', '),
        !hasScope && 'no scope: applies to every package',
        !hasExpiry && 'no expiry',
      ),
    ),
  };
}
