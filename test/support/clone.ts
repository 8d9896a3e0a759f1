import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, tempFolder } from './temp';

/** A clone with this checkout's dependencies, for a script that builds anew while other tests use dist/. */
export function cloneProject() {
  const clone = tempFolder();
  execFileSync('git', ['clone', '--quiet', ROOT, clone]);
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(clone, 'node_modules'));
  return clone;
}
