import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './temp';

/** The files of a build, each with its `inputs` and `imports`. */
export function outputsOf(build: 'extension' | 'cli') {
  return JSON.parse(fs.readFileSync(path.join(ROOT, 'out', `${build}.meta.json`), 'utf8')).outputs;
}

/** The entry point and the chunks that it imports statically. */
function loadedAtActivation() {
  const outputs = outputsOf('extension');
  const loaded = new Set(['dist/extension.js']);
  for (const file of loaded) {
    outputs[file].imports
      .filter(({ kind, external }) => kind === 'import-statement' && !external)
      .forEach((chunk) => loaded.add(chunk.path));
  }
  return [...loaded];
}

export function activationBytes() {
  return loadedAtActivation().reduce((sum, file) => sum + fs.statSync(path.join(ROOT, file)).size, 0);
}
