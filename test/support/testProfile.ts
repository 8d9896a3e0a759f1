import { createProfile, type ProfileOptions } from '../../scripts/editor/profile';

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
  'workbench.editor.useModal': 'off',
  'workbench.reduceMotion': 'on',
};

const LOOPBACK = /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$)/;

/** A clean profile for a test or a bench, which must never ask the public feeds. */
export function createTestProfile(options: ProfileOptions) {
  const { env = {}, settings = {} } = options;
  const mirror = env.CVE_LENS_FEED_MIRROR || settings['cveLens.feedMirror'];
  if (settings['cveLens.offline'] !== true && !LOOPBACK.test(String(mirror))) {
    throw new Error(
      'Pass a loopback mirror (settings["cveLens.feedMirror"] or env.CVE_LENS_FEED_MIRROR), ' +
        'or settings["cveLens.offline"]: true.',
    );
  }
  return createProfile({ ...options, settings: { ...TEST_SETTINGS, ...settings } });
}
