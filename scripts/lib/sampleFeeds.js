const { once } = require('node:events');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const advisories = require('../../examples/feeds/osv.json');

/** Without a version, OSV gives the advisories of all versions. */
function affecting({ package: asked, version }) {
  return advisories.filter(({ affected }) =>
    affected.some(
      (each) => each.package.name === asked.name && (!version || each.versions.includes(version)),
    ),
  );
}

async function answer(request) {
  if (request.url === '/api.osv.dev/v1/querybatch') {
    return [200, { results: (await json(request)).queries.map((query) => ({ vulns: affecting(query) })) }];
  }
  const asked = request.url.replace('/api.osv.dev/v1/vulns/', '');
  const own = advisories.find(({ id }) => id === asked);
  const others = advisories.filter(({ aliases }) => aliases.includes(asked)).map(({ id }) => id);
  const hint = others.length > 0 ? `, but the following aliases were: ${others.join(' ')}` : '';
  return own ? [200, own] : [404, { code: 5, message: `Vulnerability not found${hint}` }];
}

/** Serves the sample's advisories in place of OSV, the only feed that is used while signed in. */
async function startSampleFeeds() {
  const server = http.createServer((request, response) =>
    answer(request).then(
      ([status, body]) => response.writeHead(status).end(JSON.stringify(body)),
      () => response.writeHead(400).end(),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => void server.close() };
}

module.exports = { startSampleFeeds };
