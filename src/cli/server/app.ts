import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import { type Intel, type ModelOptions, NO_ENDPOINT } from '../../model/intel';
import { checkToken } from './access';
import { BULK_FILE_NAME, type ServedBulkFile } from './bulkFile';
import { errorReply, replyToFailure } from './errors';
import { Exchange, type ServerEnv } from './exchange';
import { toWireFinding } from '../../wire/finding';
import { toWireChange, toWireHistory, toWireIndicators, toWireQuery, toWireRecord } from '../../wire/records';
import type { WireFinding } from '../../wire/schemas';
import type { Finding } from '../../model/findings';

export interface AppParts {
  readonly source: Intel;
  readonly token: Buffer;
  readonly bulkFile: ServedBulkFile;
}

type Answer = (exchange: Exchange, id: string, context: Context<ServerEnv>) => Response | Promise<Response>;

const REFUSALS = {
  missing_token: ['Send the header "Authorization: Bearer TOKEN"', 'Bearer'],
  invalid_token: ['The token is not valid', 'Bearer error="invalid_token"'],
} as const;

/** The HTTP API in front of a source. */
export function createListener({ source, token, bulkFile }: AppParts): RequestListener {
  const app = new Hono<ServerEnv>({ strict: false });
  const get = (path: string, answer: Answer): void => {
    app.get(path, (context) => answer(new Exchange(context), context.req.param('id') ?? '', context));
  };

  app.notFound(() => errorReply(404, 'not_found', NO_ENDPOINT));
  // Work for a client that has left is aborted, and that is not a failure to log.
  const fail = (error: unknown, { env }: Context<ServerEnv>): Response =>
    env.outgoing.destroyed ? RESPONSE_ALREADY_SENT : replyToFailure(error);
  app.onError(fail);
  app.use(async (context, next) => {
    const { req, env } = context;
    if (req.method !== 'GET') {
      return errorReply(405, 'method_not_allowed', 'Only GET is allowed', { allow: 'GET' });
    }
    const isPublic = req.path === '/openapi.json' || req.path.startsWith('/downloads/');
    const refusal = isPublic ? undefined : checkToken(env.incoming.headers.authorization, token);
    if (refusal) {
      const [message, challenge] = REFUSALS[refusal];
      return errorReply(401, refusal, message, { 'www-authenticate': challenge });
    }
    // `onError` gets only errors, and an abort's reason is a string.
    return next().catch((error: unknown) => fail(error, context));
  });

  get('/api/cves/all', (exchange) => {
    const key = bulkFile.request(exchange.options);
    return key
      ? exchange.redirect(`/downloads/${key}/${BULK_FILE_NAME}`)
      : new Response('', { status: 202, headers: { 'retry-after': '1' } });
  });
  get('/api/cves/:id', async (exchange, id) =>
    exchange.json(toWireRecord(await source.cve(id, exchange.options))),
  );
  get('/api/cves/:id/malware', (exchange, id) =>
    exchange.list(source.malware(id, exchange.options), (hash) => hash),
  );
  get('/api/cves/:id/critical_indicators', (exchange, id) =>
    exchange.list(source.criticalIndicators(id, exchange.options), toWireIndicators),
  );
  get('/api/cves/:id/score_history', async (exchange, id, { req }) =>
    exchange.json(
      toWireHistory(await source.scoreHistory(id, req.query('scoring_model') ?? '', exchange.options)),
    ),
  );
  get('/api/cves/:id/history', (exchange, id) =>
    exchange.list(source.changeHistory(id, exchange.options), toWireChange),
  );

  get('/api/findings/search', async (exchange, _, context) => {
    const found = await source.searchFindings(context.req.query('q') ?? '', withModel(exchange, context));
    return exchange.json(found.map((finding) => withLinks(finding, exchange)));
  });
  get('/api/findings/:id', async (exchange, id) =>
    exchange.json(withLinks(await source.finding(id, exchange.options), exchange)),
  );
  get('/api/findings/:id/cves', async (exchange, id) =>
    exchange.json((await source.findingCves(id, exchange.options)).map(toWireRecord)),
  );

  get('/api/saved_queries', async (exchange) => {
    const base = exchange.urlOf('/api/saved_queries/');
    const queries = await source.savedQueries(exchange.options);
    return exchange.json({
      saved_queries: queries.map((query) =>
        toWireQuery({ ...query, url: base + encodeURIComponent(query.id) }),
      ),
    });
  });
  get('/api/saved_queries/:id', (exchange, id, context) =>
    exchange.list(source.runSavedQuery(id, withModel(exchange, context)), toWireRecord),
  );

  get(`/downloads/:id/${BULK_FILE_NAME}`, async (exchange, key) => {
    const file = await bulkFile.open(key);
    if (!file) {
      return errorReply(
        404,
        'not_found',
        'This link is unknown or has expired. Request a new one from /api/cves/all',
      );
    }
    try {
      const headers = { 'content-type': 'application/gzip', 'content-length': `${(await file.stat()).size}` };
      return await exchange.stream(headers, () => file.createReadStream());
    } finally {
      await file.close();
    }
  });
  get('/openapi.json', async (exchange) => exchange.json((await import('./openApi')).describeApi()));
  const listener = getRequestListener(app.fetch);
  return (request, response) => void listener(request, response);
}

function withModel({ options }: Exchange, { req }: Context<ServerEnv>): ModelOptions {
  return { ...options, model: req.query('scoring_model') };
}

function withLinks(finding: Finding, exchange: Exchange): WireFinding {
  const base = exchange.urlOf('/api/cves/');
  return { ...toWireFinding(finding), cve_rels: finding.cveIds.map((id) => base + id) };
}
