import type { Connection } from '../../core/connection';
import type { Intel } from '../../core/intel';
import type { Http } from '../http';

export function connectToService(http: Http, connection: Connection): Intel {
  throw new Error(`No client for ${connection.url} yet (${typeof http}).`);
}
