// Usage: node scripts/start.js [--live]
// Opens the editor on the example project: with sample data and no network, or with --live on the public feeds.
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { runMain, scratchFolder, startGroup } = require('./lib/processes');
const { ROOT, prepare } = require('./lib/project');
const { startSampleFeeds } = require('./lib/sampleFeeds');
const { startSampleRegistry } = require('./lib/sampleRegistry');

const EXAMPLES = path.join(ROOT, 'examples');

const newSecret = () => randomBytes(16).toString('hex');

/** Starts the sample service, and gives the environment that points the extension at it. */
async function startSample() {
  const token = newSecret();
  const { url: mirror } = await startSampleFeeds();
  const registry = await startSampleRegistry(scratchFolder().folder);
  const service = startGroup(
    process.execPath,
    // The editor reads the project's reports itself. Served as well, they would be counted twice.
    ['dist/cli.js', 'serve', '--offline', '--port', '0', '--data', 'examples/service'],
    {
      cwd: ROOT,
      env: { ...process.env, CVE_LENS_SERVE_TOKEN: token, CVE_LENS_HOME: scratchFolder().folder },
    },
  );
  return {
    CVE_LENS_URL: await service.printed(/(http:\/\/\S+)\s/),
    CVE_LENS_TOKEN: token,
    CVE_LENS_SAMPLE: '1',
    CVE_LENS_FEED_MIRROR: mirror,
    ...registry.env,
  };
}

/** A copy, so that quick fixes leave the checkout as it is. */
function copyExampleProject() {
  const folder = path.join(scratchFolder().folder, 'example-project');
  fs.cpSync(path.join(EXAMPLES, 'project'), folder, { recursive: true });
  return folder;
}

runMain(async (args) => {
  const { live } = parseArgs({ args, options: { live: { type: 'boolean' } } }).values;
  await prepare();
  const { findEditor } = require('./editor/findEditor.ts');
  const { desktopArgs, startCodeServer } = require('./editor/launch.ts');
  const { createProfile } = require('./editor/profile.ts');
  const { addExtension } = require('./editor/vsix.ts');

  const editor = await findEditor();
  const env = live ? { CVE_LENS_FEED_MIRROR: process.env.CVE_LENS_FEED_MIRROR } : await startSample();
  const folder = copyExampleProject();
  const profile = createProfile({ folder, env: { ...env, CVE_LENS_TOUR: path.join(folder, 'README.md') } });
  await addExtension(editor, profile);

  console.log(
    `CVE Lens is starting on the example project, with ${live ? 'the public feeds' : 'sample data'}.`,
  );
  if (editor.kind === 'desktop') {
    console.log('Close the window or press Ctrl+C to stop.');
    const window = startGroup(editor.command, desktopArgs(editor, profile), { env: profile.env });
    const [code] = await window.ended;
    if (code !== 0) {
      throw new Error(`VS Code stopped:\n${window.output()}`);
    }
    return 0;
  }
  const password = newSecret();
  const server = await startCodeServer(editor, profile, password);
  console.log(`\n  Address:  ${server.url}\n  Password: ${password}\n\nPress Ctrl+C to stop.`);
  await server.ended;
  throw new Error(`code-server stopped:\n${server.output()}`);
});
