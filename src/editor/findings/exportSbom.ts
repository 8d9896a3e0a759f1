import * as vscode from 'vscode';
import { announceExport, askExport, saveExport } from '../exportFile';
import type { WorkspaceFindings } from './workspaceFindings';

const FORMATS = [
  { label: 'CycloneDX', description: 'the packages and their graph', extension: 'json', vex: false },
  {
    label: 'CycloneDX with VEX',
    description: 'also the findings and the decisions on them',
    extension: 'json',
    vex: true,
  },
];

export async function saveSbom(findings: WorkspaceFindings): Promise<void> {
  const choice = await askExport(FORMATS, 'Export SBOM', 'sbom.cdx');
  if (!choice) {
    return;
  }
  const text = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Exporting the SBOM' },
    async () => {
      await findings.load();
      return findings.call((pipeline) => pipeline.exportSbom(choice.format.vex));
    },
  );
  await saveExport(choice.target, text);
  announceExport('the SBOM', choice.target);
}
