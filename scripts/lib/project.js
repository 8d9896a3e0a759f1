// Runs before the dependencies are installed, so it uses only Node's own modules.
const fs = require('node:fs');
const path = require('node:path');
const { succeeds } = require('./processes');

const ROOT = path.resolve(__dirname, '..', '..');

function installedVersion(folder) {
  const manifest = path.join(ROOT, folder, 'package.json');
  return fs.existsSync(manifest) ? JSON.parse(fs.readFileSync(manifest, 'utf8')).version : undefined;
}

function needsInstall() {
  // `npm ci` would empty a linked folder, which belongs to another checkout.
  if (fs.lstatSync(path.join(ROOT, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    return false;
  }
  return Object.entries(require('../../package-lock.json').packages).some(
    ([folder, { version, optional }]) => folder && !optional && installedVersion(folder) !== version,
  );
}

/** Installs what is missing and builds. TypeScript files can be required afterwards. */
async function prepare() {
  // Through a shell, because npm is a batch file on Windows.
  const install = () => succeeds('npm ci --include=dev --no-audit --no-fund', [], { cwd: ROOT, shell: true });
  if (needsInstall() && !(await install())) {
    throw new Error('The dependencies could not be installed: see the output of npm ci above.');
  }
  if (!(await succeeds(process.execPath, ['esbuild.js'], { cwd: ROOT }))) {
    throw new Error('The build failed.');
  }
  require('tsx/cjs');
}

/** The files under `folder` that end in `suffix`, and whose path there holds one of `filters`, if any. */
function findFiles(folder, suffix, filters) {
  const base = path.join(ROOT, folder);
  const isWanted = (file) =>
    filters.length === 0 ||
    filters.some((filter) => file.toLowerCase().includes(path.normalize(filter).toLowerCase()));
  return (fs.existsSync(base) ? fs.readdirSync(base, { recursive: true }) : [])
    .filter((file) => file.endsWith(suffix) && isWanted(file))
    .sort()
    .map((file) => path.join(base, file));
}

module.exports = { ROOT, findFiles, prepare };
