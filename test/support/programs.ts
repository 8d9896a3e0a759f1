import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const VERSIONS = { 'osv-scanner': '2.2.2', trivy: '0.70.0' };
export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'cve-lens');

type Scanner = keyof typeof VERSIONS;

/** The path of a real scanner, at the version that the tests compare with. It comes from conda-forge. */
export function scanner(name: Scanner) {
  const program = path.join(CACHE, `${name}-${VERSIONS[name]}`, 'bin', name);
  if (!fs.existsSync(program)) {
    install(name, program);
  }
  return program;
}

/** The path of a real pnpm at this version. It comes from npm. */
export function pnpm(version: string) {
  const prefix = path.join(CACHE, `pnpm-${version}`);
  const program = path.join(prefix, 'node_modules', '.bin', 'pnpm');
  if (!fs.existsSync(program)) {
    execFileSync('npm', ['install', '--no-audit', '--no-fund', '--prefix', prefix, `pnpm@${version}`]);
  }
  return program;
}

/** Does ahead of time what would otherwise count against a test's timeout. */
export function installScanners() {
  Object.keys(VERSIONS).forEach(scanner);
}

/** A scanner is one file. It is moved into place whole, so that processes can install it at the same time. */
function install(name: Scanner, program: string) {
  fs.mkdirSync(path.dirname(program), { recursive: true });
  const scratch = fs.mkdtempSync(path.join(CACHE, 'install-'));
  const prefix = path.join(scratch, name);
  try {
    const spec = `${name}=${VERSIONS[name]}`;
    execFileSync('micromamba', ['create', '-qy', '--no-deps', '-p', prefix, '-c', 'conda-forge', spec]);
    fs.renameSync(path.join(prefix, 'bin', name), program);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
