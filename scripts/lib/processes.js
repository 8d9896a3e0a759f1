const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const WINDOWS = process.platform === 'win32';
const START_TIMEOUT_MS = 120_000;
const PARENT_CHECK_MS = 500;

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  // A signal's default action would skip the clean-ups of `atExit`.
  process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
}
process.setMaxListeners(0);

/** Runs `cleanUp` once: when the returned function is called, or else at exit, newest first. */
function atExit(cleanUp) {
  process.prependOnceListener('exit', cleanUp);
  return () => {
    if (process.listeners('exit').includes(cleanUp)) {
      process.off('exit', cleanUp);
      cleanUp();
    }
  };
}

/** A new folder that is gone after `remove`, or at exit. */
function scratchFolder(parent = os.tmpdir()) {
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(parent, 'cve-lens-')));
  return {
    folder,
    remove: atExit(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 })),
  };
}

/** The full path of a program on PATH, or undefined. */
function which(name) {
  const names = WINDOWS ? [`${name}.exe`, `${name}.cmd`] : [name];
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter(Boolean)
    .flatMap((folder) => names.map((file) => path.resolve(folder, file)))
    .find(isFile);
}

function isFile(file) {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** Runs a program to its end, and tells whether it succeeded. It prints to this terminal, or to `output`. */
async function succeeds(command, args, { output, ...options } = {}) {
  const child = spawn(command, args, { stdio: output ? ['ignore', 'pipe', 'pipe'] : 'inherit', ...options });
  [child.stdout, child.stderr].forEach((stream) => stream?.pipe(output, { end: false }));
  const stop = atExit(() => child.kill());
  try {
    const [code] = await once(child, 'close');
    return code === 0;
  } finally {
    stop();
  }
}

function killGroup(pid) {
  if (WINDOWS) {
    spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Every process of the group has already ended.
  }
}

/** Starts a program in a process group of its own, which ends with `stop` or with this process. */
function startGroup(command, args, options) {
  const child = spawn(command, args, { ...options, detached: !WINDOWS, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => (output += text));
  }
  const ended = once(child, 'close').catch((error) => (output += error.message));

  /** The first capture of `pattern`, once the program has printed it on stdout. */
  function printed(pattern) {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Error(`${[command, ...args].join(' ')} did not start:\n${output}`));
      const check = () => {
        const match = pattern.exec(output);
        if (match) {
          child.stdout.off('data', check);
          resolve(match[1]);
        }
      };
      child.stdout.on('data', check);
      ended.then(fail);
      setTimeout(fail, START_TIMEOUT_MS).unref();
      check();
    });
  }

  return { ended, printed, output: () => output, stop: atExit(() => child.pid && killGroup(child.pid)) };
}

/** npm passes a signal on only to the shell that it put in between, which ends without passing it further. */
function exitWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.exit(1), PARENT_CHECK_MS).unref();
}

/** Runs a script's main function, and exits with the code that it gives or the message that it throws. */
function runMain(main) {
  if (process.env.npm_lifecycle_event) {
    exitWithParent();
  }
  main(process.argv.slice(2))
    .catch((error) => {
      console.error(error.message);
      return 1;
    })
    .then((code) => process.stdout.write('', () => process.exit(code)));
}

module.exports = { atExit, isFile, runMain, scratchFolder, startGroup, succeeds, which };
