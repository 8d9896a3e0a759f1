import type { Intel } from '../core/intel';
import type { Engine } from './engine';
import { LocalSource } from './local/localSource';

/** The service if there is one, else the public feeds in this process. */
export function sourceOf(engine: Engine): Intel {
  return engine.service?.intel ?? new LocalSource(engine);
}
