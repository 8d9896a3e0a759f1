import type { Connection } from '../service/connection';
import { isKind } from '../base/errors';
import { connectToService } from '../service/client/client';
import type { Http } from '../platform/http/http';

/** Log4Shell, which nearly every service knows. */
const WELL_KNOWN_CVE = 'CVE-2021-44228';

/**
 * Tries a connection with a real request, and throws the service's error. False means that
 * it took the credentials and then found nothing, as it also would under a wrong path.
 */
export async function checkConnection(
  engine: { readonly http: Http },
  connection: Connection,
  signal: AbortSignal,
): Promise<boolean> {
  const service = connectToService(engine.http, connection);
  return (
    (await isFound(service.cve(WELL_KNOWN_CVE, { signal }))) || isFound(service.savedQueries({ signal }))
  );
}

async function isFound(request: Promise<unknown>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (isKind(error, 'not-found')) {
      return false;
    }
    throw error;
  }
}
