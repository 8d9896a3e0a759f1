import { realpathSync } from 'node:fs';
import path from 'node:path';
import { connectionFromEnvironment } from '../service/connection';
import { sourceTitle } from '../model/sources';
import { SECOND } from '../base/time';
import { Engine, type EngineOptions } from '../engine/engine';
import type { SharedOptions } from './options';
import { warn } from './output';

const ignore = (): void => undefined;

/** Runs `work` with an engine that the environment configures, and closes it after. */
export async function withEngine<T>(
  { offline, maxAgeDays }: SharedOptions,
  work: (engine: Engine) => Promise<T>,
  overrides: Partial<EngineOptions> = {},
): Promise<T> {
  const engine = new Engine({
    fetch: async (url, init) => (await import('./proxyFetch')).proxyFetch(url, init),
    log: { debug: ignore, info: ignore, warn },
    // npm starts the command through a link.
    workerScript: path.join(path.dirname(realpathSync(process.argv[1] ?? '')), 'worker.js'),
    offline,
    maxAgeDays,
    mayBlock: true,
    feedMirror: process.env.CVE_LENS_FEED_MIRROR,
    connection: 'connection' in overrides ? undefined : connectionFromEnvironment(process.env),
    // A command ends, so nothing can be refreshed in the background.
    lookUp: { fresh: true, graceMs: 5 * SECOND },
    ...overrides,
  });
  const throttling = new Set<string>();
  engine.events.on('problems', () => {
    for (const [source, { kind }] of engine.limiter.problems) {
      // Waiting out a rate limit would otherwise look like a hang.
      if (kind === 'throttled' && !throttling.has(source)) {
        throttling.add(source);
        warn(`${sourceTitle(source)} is limiting requests, so this may take a while.`);
      }
    }
  });
  try {
    return await work(engine);
  } finally {
    await engine.close();
  }
}
