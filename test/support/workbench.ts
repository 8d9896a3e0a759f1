import fs from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import { findEditor } from '../../scripts/editor/findEditor';
import type { Profile } from '../../scripts/editor/profile';
import { addExtension } from '../../scripts/editor/vsix';
import { LOAD_TIMEOUT_MS, openWindow, type EditorWindow } from '../../scripts/editor/window';
import { eventually, retry } from './eventually';
import { createTestProfile, type TestProfileOptions } from './testProfile';

export { eventually, retry };

const THEMES = {
  light: { label: 'Light Modern', className: 'vs' },
  dark: { label: 'Dark Modern', className: 'vs-dark' },
  'high-contrast': { label: 'Dark High Contrast', className: 'hc-black' },
};

/** tsx wraps named functions in `__name`, also those that a test passes to `page.evaluate`. */
const DEFINE_NAME_HELPER = 'globalThis.__name = (target) => target; undefined';

/** Runs in the page. A pop-up hides itself after a while, and shows its source only to a screen reader. */
const RECORD_POP_UPS = `globalThis.popUps ??= new Map();
  new MutationObserver(() => {
    for (const toast of document.getElementsByClassName('notification-toast')) {
      const row = toast.querySelector('.monaco-list-row');
      popUps.set(toast, row?.getAttribute('aria-label') ?? '');
    }
  }).observe(document, { childList: true, subtree: true });
  undefined`;

/** A real editor window with the VSIX of the current build installed in a clean profile. */
export class Workbench {
  readonly page: Page;

  constructor(
    private readonly window: EditorWindow,
    readonly profile: Profile,
  ) {
    this.page = window.page;
  }

  /** Holds all that the editor stores: `data` (settings and logs), `extensions` and `home`. */
  get profileFolder() {
    return this.profile.root;
  }

  /** The folder that is open. */
  get folder() {
    return this.profile.folder;
  }

  /** The extension's CVE_LENS_HOME. */
  get home() {
    return this.profile.env.CVE_LENS_HOME;
  }

  /** Runs a command by its title in the palette, such as "CVE Lens: Look Up CVE". */
  async runCommand(title: string) {
    await this.quickOpen(`>${title}`, title);
  }

  /** Opens a file by its path in the workspace, or by its absolute path. */
  async openFile(file: string) {
    const name = file.split(/[\\/]/).at(-1);
    await this.quickOpen(file, name);
    await this.activeTab(name).waitFor();
  }

  /** Rests the mouse on a visible text of the active editor, and gives the hover that appears. */
  async hoverOver(text: string) {
    const hover = this.page.locator('.monaco-editor .monaco-hover:visible').first();
    await retry(async () => {
      const { x, y } = await this.pointAt(text);
      await this.page.mouse.move(0, 0);
      await hover.waitFor({ state: 'hidden', timeout: 2000 });
      await this.page.mouse.move(x, y, { steps: 2 });
      await hover.waitFor({ timeout: 4000 });
      await hover.getByText(/^Loading\.\.\.$/).waitFor({ state: 'hidden' });
    });
    return hover;
  }

  /** Puts the cursor in a visible text of the active editor. */
  async clickOn(text: string) {
    const { x, y } = await eventually(() => this.pointAt(text));
    await this.page.mouse.click(x, y);
  }

  lenses() {
    return this.page.locator('.codelens-decoration a:visible');
  }

  /** Replaces the text of the open quick pick or input box. */
  async typeInQuickPick(text: string) {
    await this.page.locator('.quick-input-box input').fill(text);
  }

  quickPickRows(hasText?: string | RegExp) {
    return this.page.locator('.quick-input-list .monaco-list-row:visible', { hasText });
  }

  /** Chooses the first row of the open quick pick that holds the text. */
  async pick(text: string | RegExp) {
    await this.quickPickRows(text).first().click();
  }

  /** Opens the menu again until the item is reached: it closes when its list is redrawn or loses the focus. */
  async chooseFromMenu(target: Locator, name: string) {
    await retry(async () => {
      await target.click({ button: 'right', timeout: 5000 });
      await this.page.getByRole('menuitem', { name }).hover({ timeout: 5000 });
    }, 60_000);
    await this.page.keyboard.press('Enter');
  }

  /** The visible rows of the view with this title, or of all views in the side bar. */
  treeRows(view?: string) {
    const sidebar = this.page.locator('.part.sidebar');
    const header = this.page.locator('.pane-header', { hasText: view });
    return (view ? sidebar.locator('.pane', { has: header }) : sidebar).getByRole('treeitem');
  }

  notifications(hasText?: string | RegExp) {
    return this.page.locator('.notification-list-item:visible', { hasText });
  }

  /** The text of each pop-up from CVE Lens since the window loaded, also of those that have gone. */
  async popUps() {
    const labels = await this.page.evaluate<string[]>('[...popUps.values()]');
    return labels.filter((label) => label.includes('source: CVE Lens'));
  }

  /** Answers the input box whose prompt has this text. */
  async answer(prompt: string | RegExp, text: string) {
    await this.page.locator('.quick-input-message', { hasText: prompt }).waitFor();
    await this.typeInQuickPick(text);
    await this.page.keyboard.press('Enter');
  }

  /** Answers the save dialog, once it suggests a path with this ending. */
  async saveAs(suggested: string, file: string) {
    const input = this.page.locator('.quick-input-box input');
    await eventually(async () => (await input.inputValue()).endsWith(suggested));
    await input.fill(file);
    // The dialog ignores Enter while it lists another folder.
    await retry(async () => {
      await this.page.keyboard.press('Enter');
      await input.waitFor({ state: 'hidden', timeout: 2000 });
    });
  }

  /** The content of the visible webview; of the newest, if there are several. */
  async webview() {
    return eventually(async () => {
      const outer = this.page.locator('iframe.webview.ready:visible').last().contentFrame();
      const inner = await outer.locator('#active-frame').elementHandle({ timeout: 2000 });
      return inner.contentFrame();
    });
  }

  /** Changes user settings. code-server does not watch their file, so it is saved in the editor too. */
  async changeSettings(changes: Record<string, unknown>) {
    const settings = JSON.parse(fs.readFileSync(this.profile.settingsFile, 'utf8'));
    fs.writeFileSync(this.profile.settingsFile, JSON.stringify({ ...settings, ...changes }, null, 2));
    const tab = this.activeTab('settings.json');
    await this.runCommand('Preferences: Open User Settings (JSON)');
    await tab.waitFor();
    await this.page.locator('.editor-group-container.active .view-line', { hasText: '{' }).first().waitFor();
    const { mtimeMs } = fs.statSync(this.profile.settingsFile);
    await this.runCommand('File: Save');
    await eventually(() => fs.statSync(this.profile.settingsFile).mtimeMs !== mtimeMs);
    await this.runCommand('View: Close Editor');
    await tab.waitFor({ state: 'hidden' });
  }

  /** Asks again until the theme is offered, which in a new window it may not be at once. */
  async setTheme(theme: keyof typeof THEMES) {
    const { label, className } = THEMES[theme];
    await retry(async () => {
      await this.runCommand('Preferences: Color Theme');
      await this.page.getByPlaceholder(/Select Color Theme/).fill(label, { timeout: 3000 });
      await this.rowLabelled(label).click({ timeout: 3000 });
    });
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  async reload() {
    const loaded = this.page.waitForEvent('load', { timeout: LOAD_TIMEOUT_MS });
    await this.runCommand('Developer: Reload Window');
    await loaded;
    await this.ready();
  }

  /** Waits for the window. The extension activates a moment later. */
  async ready() {
    await this.page
      .locator('.monaco-workbench .statusbar-item')
      .first()
      .waitFor({ timeout: LOAD_TIMEOUT_MS });
  }

  async screenshot(path: string) {
    await this.page.screenshot({ path });
  }

  async close() {
    try {
      await this.window.close();
    } finally {
      this.profile.remove();
    }
  }

  private activeTab(name: string) {
    return this.page.locator('.editor-group-container.active .tab.active', { hasText: name });
  }

  private rowLabelled(label: string) {
    const exact = this.page.locator('.label-name').getByText(label, { exact: true });
    return this.quickPickRows().filter({ has: exact }).first();
  }

  /** Asks again until the row is there: a list does not gain commands or files that come after it opened. */
  private async quickOpen(query: string, label: string) {
    const input = this.page.locator('.quick-input-box input');
    const row = this.rowLabelled(label);
    let timeoutMs = 0;
    await retry(async () => {
      await this.page.keyboard.press('F1');
      await input.fill('>', { timeout: 3000 });
      await input.fill(query, { timeout: 3000 });
      await row.waitFor({ timeout: (timeoutMs += 1000) });
    }, 60_000);
    await row.click();
  }

  /** The middle of a text on screen. The editor splits lines into spans, and draws spaces as no-break ones. */
  private async pointAt(text: string) {
    const lines = this.page.locator('.editor-group-container.active .view-line');
    const point = await lines.evaluateAll((elements: HTMLElement[], wanted) => {
      const line = elements
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .find((element) => element.textContent.replaceAll('\u00a0', ' ').includes(wanted));
      if (!line) {
        return undefined;
      }
      let offset = line.textContent.replaceAll('\u00a0', ' ').indexOf(wanted) + Math.floor(wanted.length / 2);
      const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
      while (offset >= walker.nextNode().textContent.length) {
        offset -= walker.currentNode.textContent.length;
      }
      const range = document.createRange();
      range.setStart(walker.currentNode, offset);
      range.setEnd(walker.currentNode, offset + 1);
      const { x, y, width, height } = range.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    }, text);
    if (!point) {
      throw new Error(`"${text}" is not on screen in the active editor.`);
    }
    return point;
  }
}

/**
 * Opens a window, which takes ten seconds.
 * The options must name a loopback feed mirror, or set `cveLens.offline`.
 */
export async function startWorkbench(options: TestProfileOptions, beforeStart?: (profile: Profile) => void) {
  const profile = createTestProfile(options);
  const editor = await findEditor();
  await addExtension(editor, profile);
  beforeStart?.(profile);
  const workbench = new Workbench(await openWindow(editor, profile), profile);
  try {
    for (const script of [DEFINE_NAME_HELPER, RECORD_POP_UPS]) {
      await workbench.page.addInitScript(script);
      await retry(() => workbench.page.evaluate(script));
    }
    await workbench.ready();
    return workbench;
  } catch (error) {
    await workbench.close();
    throw error;
  }
}
