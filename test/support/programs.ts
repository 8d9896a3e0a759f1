import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const VERSIONS = { 'osv-scanner': '2.2.2', trivy: '0.70.0' };
const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'cve-lens');

/** The path of a real scanner, at the version that the tests compare with. It comes from conda-forge. */
export function scanner(name: keyof typeof VERSIONS) {
  const prefix = path.join(CACHE, `${name}-${VERSIONS[name]}`);
  const program = path.join(prefix, 'bin', name);
  if (!fs.existsSync(program)) {
    const spec = `${name}=${VERSIONS[name]}`;
    execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', spec]);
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
