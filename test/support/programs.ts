import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'cve-lens');

interface Source {
  /** Where the program is once it is installed. */
  readonly file: string;
  readonly install: () => void;
}

/** One process installs at a time, and an install that was cut off starts again. */
function installOnce(prefix: string, command: string[]) {
  const marker = path.join(prefix, '.installed');
  const script =
    'prefix=$0; [ -e "$prefix/.installed" ] || { rm -rf "$prefix" && "$@" && touch "$prefix/.installed"; }';
  if (!fs.existsSync(marker)) {
    fs.mkdirSync(CACHE, { recursive: true });
    execFileSync('flock', [path.join(CACHE, `${command[0]}.lock`), 'sh', '-c', script, prefix, ...command]);
  }
}

/** From conda-forge. `args` are further packages, or flags. */
function conda(spec: string, file: string, ...args: string[]): Source {
  const prefix = path.join(CACHE, 'programs', spec.replace('=', '-'));
  const command = ['micromamba', 'create', '-qy', '-p', prefix, '-c', 'conda-forge', spec, ...args];
  return { file: path.join(prefix, file), install: () => installOnce(prefix, command) };
}

/** From the maker's own npm package. */
function npm(spec: string, name: string): Source {
  const prefix = path.join(CACHE, 'programs', spec.replace(/[^\w.]+/g, '-'));
  const command = ['npm', 'install', '--no-audit', '--no-fund', '--prefix', prefix, spec];
  return {
    file: path.join(prefix, 'node_modules', '.bin', name),
    install: () => installOnce(prefix, command),
  };
}

function debian(name: string, ...packages: string[]): Source {
  const script = `dpkg -s "$@" >/dev/null 2>&1 || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-unsafe-io "$@"; }`;
  const install = () => {
    fs.mkdirSync(CACHE, { recursive: true });
    execFileSync('flock', [path.join(CACHE, 'apt.lock'), 'sh', '-c', script, 'apt', ...packages]);
  };
  return { file: path.join('/usr/bin', name), install };
}

/** Rust's own installer keeps the real programs apart from those on PATH, which need the user's home folder. */
function rust(): Source {
  const toolchains = path.join(process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'), 'toolchains');
  const [toolchain] = fs.existsSync(toolchains) ? fs.readdirSync(toolchains) : [];
  return toolchain
    ? { file: path.join(toolchains, toolchain, 'bin', 'cargo'), install: () => undefined }
    : conda('rust', 'bin/cargo');
}

const PROGRAMS = {
  actionlint: conda('actionlint=1.7.12', 'bin/actionlint', '--no-deps'),
  bundle: debian('bundle', 'bundler'),
  cargo: rust(),
  composer: debian('composer', 'composer'),
  dotnet: conda('dotnet-sdk=10.0.401', 'lib/dotnet/dotnet'),
  go: conda('go=1.26.3', 'bin/go', '--no-deps'),
  gradle: conda('gradle=9.3.1', 'bin/gradle', '--no-deps'),
  grype: conda('grype=0.110.0', 'bin/grype', '--no-deps'),
  mvn: debian('mvn', 'maven', 'libmaven-dependency-plugin-java', 'junit4'),
  'node.exe': conda('nodejs=22', 'node.exe', '--platform', 'win-64'),
  'osv-scanner': conda('osv-scanner=2.2.2', 'bin/osv-scanner', '--no-deps'),
  pip: conda('pip=26.2.1', 'bin/pip', 'python=3.12'),
  'pip-compile': conda('pip-tools=7.5.3', 'bin/pip-compile', 'python=3.12', 'pip<26'),
  pnpm: npm('pnpm@10.34.10', 'pnpm'),
  'pnpm 9': npm('pnpm@9.15.9', 'pnpm'),
  'pnpm 12': npm('pnpm@12.30.1', 'pnpm'),
  poetry: conda('poetry=2.5.1', 'bin/poetry', 'python=3.12'),
  pwsh: conda('powershell=7.6.6', 'bin/pwsh'),
  syft: conda('syft=1.44.0', 'bin/syft', '--no-deps'),
  trivy: conda('trivy=0.70.0', 'bin/trivy', '--no-deps'),
  uv: conda('uv=0.12.21', 'bin/uv', '--no-deps'),
  vexctl: conda('vexctl=0.4.1', 'bin/vexctl', '--no-deps'),
  wine: debian('wine', 'wine', 'wine64'),
  'yarn 1': npm('yarn@1.22.22', 'yarn'),
  'yarn 4': npm('@yarnpkg/cli-dist@4.19.0', 'yarn'),
};

export type ProgramName = keyof typeof PROGRAMS;

const installed = new Set<ProgramName>();

/** The path of a real program, at the version that the tests compare with. It is installed on first use. */
export function program(name: ProgramName) {
  if (!installed.has(name)) {
    PROGRAMS[name].install();
    installed.add(name);
  }
  return PROGRAMS[name].file;
}

/** Does ahead of time what would otherwise count against a test's timeout. */
export function installPrograms() {
  Object.keys(PROGRAMS).forEach(program);
}
