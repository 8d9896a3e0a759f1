import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { build } from 'esbuild';
import { findEditor, type Editor } from '../../scripts/editor/findEditor';
import { desktopArgs, remoteUri } from '../../scripts/editor/launch';
import type { Profile } from '../../scripts/editor/profile';
import { openInBrowser } from '../../scripts/editor/window';
import { scratchFolder, startGroup } from '../../scripts/lib/processes';
import { ROOT } from '../../scripts/lib/project';
import { createTestProfile, type TestProfileOptions } from './testProfile';

const POLL_MS = 100;

interface HostOptions extends TestProfileOptions {
  /** JSON that is passed to the entry's `run`. */
  input?: unknown;
  timeoutMs?: number;
}

/** Bundles the entry as the editor's `extensionTestsPath`, which leaves its outcome in `outcomeFile`. */
async function bundle(entryFile: string, input: unknown, outfile: string, outcomeFile: string) {
  const contents = `
    exports.run = async () => {
      const outcome = await (async () => require(${JSON.stringify(entryFile)}).run(${JSON.stringify(input)}))()
        .then((value) => ({ value }), (error) => ({ error: String(error?.stack ?? error) }));
      require('node:fs').writeFileSync(${JSON.stringify(outcomeFile)}, JSON.stringify(outcome));
    };`;
  await build({
    stdin: { contents, resolveDir: ROOT },
    absWorkingDir: ROOT,
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha', 'esbuild', 'playwright-core', '@photostructure/sqlite'],
    inject: [path.join(__dirname, 'hostConsole.ts')],
    logLevel: 'silent',
  });
}

function startOnDesktop(editor: Editor, profile: Profile, script: string) {
  const args = [`--extensionDevelopmentPath=${ROOT}`, `--extensionTestsPath=${script}`];
  const group = startGroup(editor.command, [...desktopArgs(editor, profile), ...args], { env: profile.env });
  return { ended: group.ended, output: group.output, close: group.stop };
}

async function startInBrowser(editor: Editor, profile: Profile, script: string) {
  const lines: string[] = [];
  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const { close } = await openInBrowser(editor, profile, async (page, url) => {
    page.on('crash', end).on('close', end);
    await page.exposeFunction('codeAutomationExit', end);
    await page.exposeFunction('codeAutomationLog', (_type, args) => lines.push(args.join(' ')));
    const payload = [
      ['extensionDevelopmentPath', remoteUri(url, ROOT)],
      ['extensionTestsPath', remoteUri(url, script)],
      ['skipWelcome', 'true'],
    ];
    url.search += `&payload=${encodeURIComponent(JSON.stringify(payload))}`;
  });
  return { ended, output: () => lines.join('\n'), close };
}

/** Prints what is added to `logFile` until `ended`. False means that the time ran out first. */
async function follow(logFile: string, ended: Promise<unknown>, timeoutMs: number) {
  const deadline = Date.now() + timeoutMs;
  const done = ended.then(() => true);
  let printed = 0;
  let hasEnded = false;
  while (!hasEnded && Date.now() < deadline) {
    hasEnded = await Promise.race([done, setTimeout(POLL_MS, false)]);
    const log = fs.readFileSync(logFile);
    process.stdout.write(log.subarray(printed));
    printed = log.length;
  }
  return hasEnded;
}

/**
 * Calls the `run` that `entryFile` exports inside a real extension host, with the extension loaded from
 * dist/, and gives the JSON that it returns. What it logs to `console` is printed here.
 */
export async function runInExtensionHost(entryFile: string, options: HostOptions) {
  // The editor gives a script the `vscode` API of the extension in whose folder it lies.
  const scratch = scratchFolder(path.join(ROOT, 'out'));
  const [script, logFile, outcomeFile] = ['entry.js', 'log.txt', 'outcome.json'].map((name) =>
    path.join(scratch.folder, name),
  );
  const env = { CVE_LENS_TEST_ROOT: ROOT, CVE_LENS_TEST_LOG: logFile, ...options.env };
  const profile = createTestProfile({ ...options, env });
  let host;
  try {
    fs.writeFileSync(logFile, '');
    await bundle(path.resolve(entryFile), options.input, script, outcomeFile);
    const editor = await findEditor();
    host = await (editor.kind === 'desktop' ? startOnDesktop : startInBrowser)(editor, profile, script);
    const hasEnded = await follow(logFile, host.ended, options.timeoutMs ?? 600_000);
    if (!fs.existsSync(outcomeFile)) {
      throw new Error(`The extension host ${hasEnded ? 'ended early' : 'timed out'}.\n${host.output()}`);
    }
    const { value, error } = JSON.parse(fs.readFileSync(outcomeFile, 'utf8'));
    if (error) {
      throw new Error(error);
    }
    return value;
  } finally {
    await host?.close();
    profile.remove();
    scratch.remove();
  }
}
