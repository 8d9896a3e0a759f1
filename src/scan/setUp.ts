import path from 'node:path';
import type { Log } from '../base/log';
import { createOsvClient, type OsvNetwork } from '../advisories/osvClient';
import type { IdLookUp } from '../cve/lookUp/idLookUp';
import { tryStat } from '../workspace/paths';
import type { PathSource } from '../suppressions/paths';
import type { Review } from '../suppressions/review';
import { createHost, NO_REVIEW, type ScanPorts } from './host';
import type { ScanOptions } from './options';

export type ScanServices = IdLookUp &
  OsvNetwork &
  Omit<PathSource, 'lookUp'> & {
    readonly home: string;
    readonly log: Log;
  };

export interface Hooks {
  readonly reviewIgnoreFiles?: () => Promise<Review>;
  /** Called just before package names leave this machine. */
  readonly onSendPackages?: () => void;
}

export function scanPorts(engine: ScanServices, hooks: Hooks = {}): ScanPorts {
  const { reviewIgnoreFiles = () => Promise.resolve(NO_REVIEW), onSendPackages } = hooks;
  return {
    home: engine.home,
    log: engine.log,
    osv: createOsvClient(engine, onSendPackages),
    host: createHost(engine, engine.service?.intel, {
      reviewIgnoreFiles,
      reviewCommitted: async (files, scoring) =>
        (await import('../suppressions/paths')).reviewCommitted(engine, files, scoring),
    }),
  };
}

/** The options for the PATHs of a command line. Paths are shown relative to the working directory. */
export function optionsForPaths(
  paths: readonly string[],
  exclude?: readonly string[],
): Pick<ScanOptions, 'locations' | 'roots' | 'base'> {
  const base = process.cwd();
  const places = paths.map((given) => path.resolve(given));
  return {
    base,
    locations: places.map((place) => ({ path: place, exclude })),
    roots: [...new Set([base, ...places.filter((place) => tryStat(place)?.isDirectory())])],
  };
}
