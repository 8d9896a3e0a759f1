import { _electron, type Page } from 'playwright-core';
import { findBrowser, launchBrowser } from './browser';
import { findEditor, type Editor } from './findEditor';
import { desktopArgs, startCodeServer } from './launch';
import type { Profile } from './profile';
import { installedExtensions } from './vsix';

const VIEWPORT = { width: 1280, height: 800 };
export const LOAD_TIMEOUT_MS = 120_000;

export interface EditorWindow {
  page: Page;
  close(): Promise<void>;
}

/** Finds or installs an editor, and the browser that it needs. */
export async function installEditor(): Promise<Editor> {
  const editor = await findEditor();
  if (editor.kind === 'code-server') {
    await findBrowser();
  }
  return editor;
}

/** Does ahead of time the slow steps that the first window would otherwise do. */
export async function prepareWindows(): Promise<void> {
  await installedExtensions(await installEditor());
}

/** Opens code-server in a headless browser. `beforeLoad` may prepare the page and add to the URL. */
export async function openInBrowser(
  editor: Editor,
  profile: Profile,
  beforeLoad?: (page: Page, url: URL) => Promise<void>,
): Promise<EditorWindow> {
  const starting = [launchBrowser(), startCodeServer(editor, profile)] as const;
  const close = async () => {
    const [browser, server] = await Promise.allSettled(starting);
    if (server.status === 'fulfilled') {
      server.value.stop();
    }
    if (browser.status === 'fulfilled') {
      await browser.value.close();
    }
  };
  try {
    const [browser, { url }] = await Promise.all(starting);
    const permissions = ['clipboard-read', 'clipboard-write'];
    // The server would spend seconds on compressing the workbench.
    const extraHTTPHeaders = { 'accept-encoding': 'identity' };
    const page = await browser.newPage({
      viewport: VIEWPORT,
      locale: 'en-US',
      permissions,
      extraHTTPHeaders,
    });
    await beforeLoad?.(page, url);
    await page.goto(url.href, { timeout: LOAD_TIMEOUT_MS });
    return { page, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function openOnDesktop(editor: Editor, profile: Profile): Promise<EditorWindow> {
  const application = await _electron.launch({
    executablePath: editor.command,
    args: desktopArgs(editor, profile),
    env: profile.env,
    timeout: LOAD_TIMEOUT_MS,
  });
  try {
    const page = await application.firstWindow({ timeout: LOAD_TIMEOUT_MS });
    await page.setViewportSize(VIEWPORT);
    return { page, close: () => application.close() };
  } catch (error) {
    await application.close();
    throw error;
  }
}

/** A window of either kind of editor, for Playwright to drive. */
export function openWindow(editor: Editor, profile: Profile): Promise<EditorWindow> {
  return editor.kind === 'desktop' ? openOnDesktop(editor, profile) : openInBrowser(editor, profile);
}
