// The floor of ../search.bench.ts: a picker that pauses as Search CVEs does, and then shows 100 rows that it has ready.
const { setTimeout } = require('node:timers/promises');
const vscode = require('vscode');

const ITEMS = Array.from({ length: 100 }, (_, n) => ({
  label: `CVE-2024-${900_000 + n}`,
  iconPath: new vscode.ThemeIcon('flame'),
  description: 'Exploited · EPSS v5 94% · CVSS 9.8 Critical',
  detail: 'A crafted request makes the parser read past the end of its buffer. '.repeat(3),
  alwaysShow: true,
}));

exports.activate = () =>
  vscode.commands.registerCommand('cveLensTests.constantPicker', () => {
    const picker = Object.assign(vscode.window.createQuickPick(), { title: 'Constant' });
    picker.onDidChangeValue(async (text) => {
      await setTimeout(Number(process.env.TYPING_PAUSE_MS));
      picker.items = text ? ITEMS : [];
    });
    picker.onDidHide(() => picker.dispose());
    picker.show();
  });
