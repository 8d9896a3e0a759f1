import * as vscode from 'vscode';
import { plainLabel } from '../../../base/escape';
import type { RatedFinding } from '../../../model/findings';
import { FINDING_KEYS } from '../../../query/keys';
import { parseFindingQuery } from '../../../query/parse';
import { count } from '../../../model/wording';
import { askQuery } from '../askQuery';
import { type Filter, type Grouping, GROUPINGS, stateLabel } from './arrange';

const GROUPING_ITEMS: Record<Grouping, vscode.QuickPickItem> = {
  verdict: { label: 'Verdict', description: 'What is most likely to be exploited' },
  package: { label: 'Package', description: 'Which upgrade fixes what' },
  asset: { label: 'Asset', description: 'Hosts and images' },
  severity: { label: 'Severity', description: "The scanner's own rating" },
  file: { label: 'File', description: 'Lockfiles and other targets' },
  usage: { label: 'Usage', description: 'What your code calls or imports' },
};

export async function pickGrouping(current: Grouping): Promise<Grouping | undefined> {
  const items = GROUPINGS.map((grouping) => ({
    ...GROUPING_ITEMS[grouping],
    grouping,
    iconPath: new vscode.ThemeIcon(grouping === current ? 'check' : 'blank'),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Group findings by' }))?.grouping;
}

/** @param hasService A service has a syntax of its own, so then no query is refused here. */
export function askSearch(value: string, hasService: boolean): Promise<string | undefined> {
  return askQuery({
    title: 'Search Findings',
    placeholder: 'Words or filters, as in: package:lodash has_fix:true score:>10',
    value,
    keys: FINDING_KEYS,
    describe(text) {
      if (!hasService) {
        parseFindingQuery(text);
      }
      return text ? `Search for ${text}` : 'Show all findings';
    },
  });
}

/** Reports the filter as it is typed. Escape puts back the one that there was. Disposing closes it, and reports nothing. */
export function editFilter(
  initial: Filter,
  findings: readonly RatedFinding[],
  onChange: (filter: Filter) => void,
): vscode.Disposable {
  const amounts = new Map(initial.states.map((state) => [state, 0]));
  for (const state of findings.map(stateLabel)) {
    amounts.set(state, (amounts.get(state) ?? 0) + 1);
  }
  const items = [...amounts].map(([state, amount]) => ({
    state,
    label: `State: ${plainLabel(state)}`,
    description: count(amount, 'finding'),
    alwaysShow: true,
  }));
  const picker = vscode.window.createQuickPick<(typeof items)[number]>();
  picker.title = 'Filter Findings';
  picker.placeholder = 'Part of a package, id, title, asset or path';
  picker.value = initial.text;
  // With a click in the view, the user goes on with the filter, and has not dropped it.
  picker.ignoreFocusOut = true;
  if (items.length > 1 || initial.states.length > 0) {
    picker.canSelectMany = true;
    picker.items = items;
    picker.selectedItems = items.filter(({ state }) => initial.states.includes(state));
  }
  const current = (): Filter => ({
    text: picker.value.trim(),
    states: picker.selectedItems.map(({ state }) => state),
  });
  let kept = initial;
  picker.onDidChangeValue(() => onChange(current()));
  picker.onDidChangeSelection(() => onChange(current()));
  picker.onDidAccept(() => {
    kept = current();
    picker.hide();
  });
  picker.onDidHide(() => {
    onChange(kept);
    picker.dispose();
  });
  picker.show();
  return picker;
}
