import { LRUCache } from 'lru-cache';
import type { Intel } from '../../core/intel';
import { MIB } from '../../core/sizes';
import { SECOND } from '../../core/time';
import type { Engine } from '../../intel/engine';

const MAX_BYTES = 32 * MIB;

/** Other processes write to the same stores unannounced, and data expires. */
const TTL_MS = 5 * SECOND;

/** The bodies of the records last sent, so that a busy id is not joined and serialised each time. */
export class RecordReplies {
  private readonly bodies = new LRUCache<string, Buffer>({
    maxSize: MAX_BYTES,
    sizeCalculation: (body) => body.length,
    ttl: TTL_MS,
  });

  constructor(
    private readonly source: Intel,
    engine: Engine,
  ) {
    engine.events.on('update', (id) => (id === undefined ? this.bodies.clear() : this.bodies.delete(id)));
  }

  held(id: string): Buffer | undefined {
    return this.bodies.get(id);
  }

  async load(id: string, signal: AbortSignal): Promise<Buffer> {
    const record = await this.source.cve(id, { signal });
    const body = Buffer.from(JSON.stringify(record));
    this.bodies.set(record.identifier, body);
    return body;
  }
}
