import path from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { isFile, succeeds, which } from '../lib/processes';

/** The headless shell comes first, as it takes a sixth less processor time. */
const ON_PATH = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'microsoft-edge',
];
const ON_MACOS = ['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

const FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

function installedBrowser(): string | undefined {
  return [...ON_PATH.map(which), ...ON_MACOS, chromium.executablePath()].find((file) => file && isFile(file));
}

async function installWithApt(): Promise<string | undefined> {
  if (process.getuid?.() === 0 && which('apt-get')) {
    console.error('Installing Chromium with apt-get');
    const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
    await succeeds('apt-get', ['update', '-qq'], options);
    await succeeds('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium'], options);
  }
  return installedBrowser();
}

async function installWithPlaywright(): Promise<string | undefined> {
  const cli = path.join(path.dirname(require.resolve('playwright-core/package.json')), 'cli.js');
  await succeeds(process.execPath, [cli, 'install', '--no-shell', 'chromium']);
  return installedBrowser();
}

/** The browser that CHROME_BIN names; else one that is installed; else one that can be. */
export async function findBrowser(): Promise<string> {
  const chosen = process.env.CHROME_BIN;
  if (chosen && !isFile(chosen)) {
    throw new Error(`CHROME_BIN names ${chosen}, which is not a file.`);
  }
  const browser = chosen || installedBrowser() || (await installWithApt()) || (await installWithPlaywright());
  if (!browser) {
    throw new Error(
      'code-server needs a browser. Install Chromium, Chrome or Edge, or set CHROME_BIN to one.',
    );
  }
  return browser;
}

/** A headless browser that can reach only this machine. */
export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: await findBrowser(),
    args: FLAGS,
    // lib/processes turns signals into an exit, on which Playwright ends the browser too.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
}
