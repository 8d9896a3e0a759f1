import * as vscode from 'vscode';
import { modelName, SCORING_MODELS } from '../model/models';
import type { CommandRegistry } from './commands';
import type { CveData } from './cveData';
import type { ScoringSettings } from './settings';

export function registerSourceCommands(
  cveData: CveData,
  settings: ScoringSettings,
  log: vscode.LogOutputChannel,
  commands: CommandRegistry,
): vscode.Disposable {
  return vscode.Disposable.from(
    commands.register('cveLens.refresh', () => cveData.refresh()),
    commands.register('cveLens.showLog', () => log.show()),
    commands.register('cveLens.pickScoringModel', () => pickScoringModel(settings.scoring.model)),
  );
}

const MODEL_NOTES: Record<string, string> = {
  auto: 'Global where there is such a score, else the newest EPSS model',
  global: "A service's own model",
  epss_v5: 'The current EPSS model',
};

async function pickScoringModel(current: string): Promise<void> {
  const items = ['auto', ...SCORING_MODELS.toReversed()].map((model) => ({
    model,
    label: model === 'auto' ? 'Automatic' : modelName(model),
    description: MODEL_NOTES[model] ?? 'Retired: the public feeds have no current score for it',
    iconPath: new vscode.ThemeIcon(model === current ? 'check' : 'blank'),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: 'The model that scores and orders CVEs everywhere',
  });
  if (picked) {
    const settings = vscode.workspace.getConfiguration('cveLens');
    // A user setting would have no effect under one of the workspace.
    const isGlobal = settings.inspect('scoringModel')?.workspaceValue === undefined;
    await settings.update('scoringModel', picked.model, isGlobal);
  }
}
