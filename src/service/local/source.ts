import type { Intel } from '../../model/intel';
import { LocalSource, type LocalServices } from './localSource';

/** The service if there is one, else the public feeds in this process. */
export function chooseIntel(services: LocalServices): Intel {
  return services.service?.intel ?? new LocalSource(services);
}
