import fs from 'node:fs';
import path from 'node:path';
import { createProfile, type Profile, type ProfileOptions } from '../../scripts/editor/profile';

/** Less work for the window, and controls that Playwright can reach on the desktop too. */
const TEST_SETTINGS = {
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'files.simpleDialog.enable': true,
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.commandPalette.experimental.enableNaturalLanguageSearch': false,
  'workbench.editor.useModal': 'off',
  'workbench.reduceMotion': 'on',
};

/** Themes, notebooks and common languages. The other built-in extensions make a window start half as fast. */
const BUILT_IN = [
  'theme-defaults',
  'ipynb',
  'json',
  'xml',
  'yaml',
  'markdown-basics',
  'javascript',
  'python',
];

const LOOPBACK = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$)/;

/** A test or a bench must never ask the public feeds. */
export function assertNoPublicFeeds({ env = {}, settings = {} }: ProfileOptions) {
  const mirror = env.CVE_LENS_FEED_MIRROR || settings['cveLens.feedMirror'];
  if (settings['cveLens.offline'] !== true && !LOOPBACK.test(String(mirror))) {
    throw new Error(
      'Pass a loopback mirror (settings["cveLens.feedMirror"] or env.CVE_LENS_FEED_MIRROR), ' +
        'or settings["cveLens.offline"]: true.',
    );
  }
}

export interface TestProfileOptions extends Omit<ProfileOptions, 'builtIn'> {
  /** Keeps all built-in extensions, as a screenshot needs. */
  fullEditor?: boolean;
}

/** A clean profile for a test or a bench. */
export function createTestProfile({ fullEditor, ...options }: TestProfileOptions) {
  assertNoPublicFeeds(options);
  return createProfile({
    ...options,
    builtIn: fullEditor ? undefined : BUILT_IN,
    settings: { ...TEST_SETTINGS, ...options.settings },
  });
}

/** Installs the extension in a folder beside CVE Lens, and gives its id. */
export function addTestExtension({ extensions }: Profile, folder: string) {
  const { publisher, name, version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const id = `${publisher}.${name}`;
  fs.cpSync(folder, path.join(extensions, id), { recursive: true });
  const listFile = path.join(extensions, 'extensions.json');
  const list = JSON.parse(fs.readFileSync(listFile, 'utf8'));
  const added = { ...list[0], identifier: { id }, version, relativeLocation: id };
  fs.writeFileSync(listFile, JSON.stringify([...list, added]));
  return id;
}
