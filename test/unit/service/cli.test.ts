import assert from 'node:assert/strict';
import { connectionFromEnvironment } from '../../../src/service/connection';
import { runCli } from '../../support/cli';
import {
  CLIENT,
  companyCertificate,
  LOG4SHELL,
  PROXIED_HOST,
  startHostedService,
  startProxy,
  TOKEN,
} from '../../support/hostedService';

describe('a connection from the environment', () => {
  const url = 'https://intel.example.org';

  it('is tidied', () => {
    assert.deepEqual(
      connectionFromEnvironment({ CVE_LENS_URL: ` ${url}/v1// `, CVE_LENS_TOKEN: 'Bearer abc\r\n' }),
      {
        url: `${url}/v1`,
        credentials: { kind: 'token', token: 'abc' },
      },
    );
    assert.equal(connectionFromEnvironment({ CVE_LENS_URL: '', CVE_LENS_TOKEN: 'abc' }), undefined);
  });

  for (const [env, message] of [
    [{ CVE_LENS_TOKEN: '' }, /without credentials/],
    [{ CVE_LENS_TOKEN: '', CVE_LENS_CLIENT_ID: 'a' }, /Set CVE_LENS_TOKEN_URL and CVE_LENS_CLIENT_SECRET/],
    [{ CVE_LENS_TOKEN: 'hunter2\nx' }, /line break/],
    [{ CVE_LENS_URL: 'intel.example.org' }, /not a web address/],
    [{ CVE_LENS_URL: 'http://127.0.0.1.example.org' }, /must use https/],
    [{ CVE_LENS_URL: 'https://me:hunter2@example.org' }, /password/],
    [{ CVE_LENS_URL: `${url}?key=hunter2` }, /query/],
  ]) {
    it(`is refused, without its secret: ${message.source}`, () => {
      assert.throws(
        () => connectionFromEnvironment({ CVE_LENS_URL: url, CVE_LENS_TOKEN: 'hunter2', ...env }),
        (error) => message.test(error.message) && !error.message.includes('hunter2'),
      );
    });
  }
});

describe('the command line with a service', () => {
  const servers = [];
  const started = async (server) => servers[servers.push(await server) - 1];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

  const show = ({ url }, env) =>
    runCli(['show', LOG4SHELL], { env: { CVE_LENS_URL: url, CVE_LENS_TOKEN: TOKEN, ...env } });

  it('signs in with client credentials', async () => {
    const service = await started(startHostedService());
    const { stdout, status } = await show(service, {
      CVE_LENS_TOKEN: '',
      CVE_LENS_TOKEN_URL: service.tokenUrl,
      CVE_LENS_CLIENT_ID: CLIENT.clientId,
      CVE_LENS_CLIENT_SECRET: CLIENT.clientSecret,
    });
    assert.match(stdout, /Told by the hosted service/);
    assert.equal(status, 0);
  });

  it('goes through the proxy, and names the failure when the proxy dies', async () => {
    const service = await started(startHostedService({ host: PROXIED_HOST }));
    const proxy = await started(startProxy(service.url));
    assert.equal((await show(service, { HTTP_PROXY: proxy.url })).status, 0);
    assert.equal(proxy.passed.length, 1);
    await proxy.close();
    const { stderr, status } = await show(service, { HTTP_PROXY: proxy.url });
    assert.match(stderr, /could not be reached.*proxy/);
    assert.deepEqual([status, service.requests.length], [2, 1]);
  });

  it("works with a company's CA when it is trusted, and else says certificate", async () => {
    const { tls, caFile } = companyCertificate('company');
    const service = await started(startHostedService({ tls }));
    const { stderr, status } = await show(service);
    assert.match(stderr, /certificate .* is not trusted/);
    assert.deepEqual([status, service.requests.length], [2, 0]);
    assert.equal((await show(service, { NODE_EXTRA_CA_CERTS: caFile })).status, 0);
  });
});
