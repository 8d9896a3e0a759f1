import { EnvHttpProxyAgent, fetch } from 'undici';
import type { EngineOptions } from '../engine/engine';

const dispatcher = new EnvHttpProxyAgent();

/** Unlike Node's own `fetch`, this one respects HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export const proxyFetch: EngineOptions['fetch'] = (url, init) => fetch(url, { ...init, dispatcher });
