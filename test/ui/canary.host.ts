import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { CANARY, FAULT_NAMES, filesIn, holdsCanary } from '../support/canary';
import { activateExtension, eventually, hoverText, lenses, retry, workspaceUri } from '../support/host';
import { recordMessages } from '../support/windowMessages';

const ID = 'CVE-2021-44228';
const TOOL_INPUTS = {
  lookUp: { ids: [ID] },
  scoreHistory: { id: ID },
  search: { query: 'apache' },
  findings: {},
  suppressions: {},
};

const execute = vscode.commands.executeCommand;
const PROFILE = path.dirname(process.env.CVE_LENS_HOME);

/** Answers the extension's questions in the user's place: by a part of the prompt, or with a row's label. */
function answerQuestions(answers: Record<string, string>, label: string) {
  vscode.window.showInputBox = async ({ prompt }) =>
    Object.entries(answers).find(([part]) => prompt?.includes(part))?.[1] ?? '';
  vscode.window.showQuickPick = async (rows, options) =>
    options?.canPickMany
      ? (await rows).filter((row) => row.picked)
      : (await rows).find((row) => row.label.includes(label));
}

/** Lets the title button of the next picker be pressed. */
function nextPickerButton(tooltip: RegExp) {
  const create = vscode.window.createQuickPick;
  const next = { press: undefined };
  vscode.window.createQuickPick = () => {
    vscode.window.createQuickPick = create;
    const picker = create();
    const subscribe = picker.onDidTriggerButton;
    picker.onDidTriggerButton = (listener) => {
      next.press = () => listener(picker.buttons.find((button) => tooltip.test(button.tooltip)));
      return subscribe(listener);
    };
    return picker;
  };
  return next;
}

export async function run({ url, findingId }) {
  const { messages } = recordMessages(holdsCanary);
  const leaks = new Set<string>();
  const setFault = (name) => fetch(`${url}/fault/${name}`);
  const logFile = () => filesIn(PROFILE).find((file) => file.endsWith('CVE Lens.log'));

  /** Starts a command, which may stay open, and waits until the window has been told what it leads to. */
  async function shows(pattern: RegExp, command: string, ...args) {
    const from = messages.length;
    void execute(command, ...args);
    await retry(() => {
      const told = messages.slice(from).some((message) => pattern.test(message));
      assert.ok(told, `${command} did not lead to ${pattern}`);
    });
  }

  async function useEditors() {
    for (const name of ['README.md', 'package.json', '.trivyignore']) {
      const { document } = await vscode.window.showTextDocument(workspaceUri(name));
      await hoverText(document, name === 'package.json' ? 'lodash' : 'CVE-');
      await lenses(document);
    }
  }

  async function useTools() {
    for (const [name, input] of Object.entries(TOOL_INPUTS)) {
      const reply = await vscode.lm.invokeTool(`cveLens_${name}`, { input }).then(
        ({ content }) => content[0].value,
        (error) => error.stack,
      );
      messages.push(`tool ${name}: ${reply}`);
    }
  }

  async function useEveryFeature() {
    await shows(/Known exploited/, 'cveLens.savedQueries.focus');
    await eventually(async () => {
      // The rows take a moment to be drawn.
      for (const step of ['cveLens.savedQueries.focus', 'list.focusFirst', 'list.expand']) {
        await execute(step);
      }
      return messages.some((message) => /"description":"\d+ CVEs/.test(message));
    });
    await shows(/"label":"CVE-/, 'cveLens.workspace.focus');
    await useEditors();
    await shows(/malware\W+isLoading\W+false/, 'cveLens.showDetail', ID);
    await shows(/scores\W+isLoading\W+false/, 'cveLens.showHistory', ID);
    await shows(/findingCves\W+isLoading\W+false/, 'cveLens.showFinding', findingId);
    await execute('cveLens.watch', ID);
    await execute('cveLens.checkDependencies');
    await shows(/Search: /, 'cveLens.searchFindings', 'gateway');
    await execute('cveLens.showAllFindings');
    await shows(/CVE-2025-24813/, 'cveLens.reviewSuppressions');
    await shows(/Exploited/, 'cveLens.lookUp', `${ID} CVE-2023-4966`);
    await execute('workbench.action.closeQuickOpen');
    await shows(/now has/, 'cveLens.downloadAll');

    const exportButton = nextPickerButton(/Export/);
    await shows(/CVE-2021-44228/, 'cveLens.searchCves', 'apache');
    answerQuestions({}, 'JSON');
    vscode.window.showSaveDialog = async () => workspaceUri('export.jsonl');
    await eventually(() => Boolean(exportButton.press));
    exportButton.press();
    await eventually(() => fs.existsSync(workspaceUri('export.jsonl').fsPath));

    const link = messages.join().match(/cveLens\.suppress\?([^)]+)\)/)[1];
    answerQuestions({ Why: 'Not reachable' }, '');
    await shows(/Not reachable/, 'cveLens.suppress', ...JSON.parse(decodeURIComponent(link)));

    await execute('cveLens.copyAsMarkdown', { advisoryId: ID });
    await useTools();
  }

  async function meet(faults: string[]) {
    for (const fault of faults) {
      await setFault(fault);
      await execute('cveLens.refresh');
      await shows(/malware\W+isLoading\W+false/, 'cveLens.showDetail', ID);
      await shows(/scores\W+isLoading\W+false/, 'cveLens.showHistory', ID);
      await execute('cveLens.downloadAll');
      await useTools();
    }
    await useEditors();
    await setFault('none');
  }

  /** The log is written behind, so its last line is waited for. */
  async function searchFiles() {
    const last = `not-an-id-${messages.length}`;
    await execute('cveLens.showDetail', last);
    await eventually(() => fs.readFileSync(logFile(), 'utf8').includes(last));
    // Again if a temporary file goes while they are read.
    await retry(() => {
      const files = filesIn(PROFILE, workspaceUri().fsPath);
      files.filter((file) => holdsCanary(fs.readFileSync(file))).forEach((file) => leaks.add(file));
    });
  }

  await activateExtension();
  await execute('_extensionTests.setLogLevel', 'debug');
  const answers = {
    'base URL': url,
    'access token': CANARY.token,
    'token URL': `${url}/token`,
    'client id': CANARY.clientId,
    'client secret': CANARY.clientSecret,
    scope: 'read',
  };
  for (const method of ['Access token', 'OAuth']) {
    answerQuestions(answers, method);
    await setFault('unauthorized');
    await shows(/refused the/, 'cveLens.signIn');
    await setFault('none');
    await shows(/Signed in to/, 'cveLens.signIn');
    if (method === 'OAuth') {
      await useTools();
      await meet(['unauthorized', 'invalid']);
    } else {
      await useEveryFeature();
      await meet(FAULT_NAMES);
    }
    // Before signing out, which removes the cache and the copy.
    await searchFiles();
    await shows(/Signed out/, 'cveLens.signOut');
  }
  await searchFiles();
  return { messages, files: [...leaks], log: fs.readFileSync(logFile(), 'utf8') };
}
