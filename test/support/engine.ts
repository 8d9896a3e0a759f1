import path from 'node:path';
import { Engine, type EngineOptions } from '../../src/engine/engine';
import { ROOT, tempFolder } from './temp';

/** An engine on a new data folder, offline unless it is given a mirror. The caller closes it. */
export function testEngine(options: Partial<EngineOptions> = {}) {
  const logged: string[] = [];
  const note = (message) => void logged.push(message);
  const engine = new Engine({
    fetch: (url, init) => {
      if (!/^127\.|^localhost$/.test(new URL(url).hostname)) {
        throw new Error(`A test asked for ${url}, which is not on loopback.`);
      }
      return fetch(url, init);
    },
    log: { debug: note, info: note, warn: note },
    workerScript: path.join(ROOT, 'dist', 'worker.js'),
    home: options.home ?? tempFolder(),
    offline: !options.feedMirror && !options.connection,
    mayBlock: true,
    ...options,
  });
  return Object.assign(engine, { logged });
}
