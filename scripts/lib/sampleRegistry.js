const { once } = require('node:events');
const http = require('node:http');

/** The sample's npm packages as they are locked and as they are fixed, each with its dependencies. */
const RELEASES = {
  axios: { '1.5.1': {}, '1.6.0': {} },
  express: { '4.17.1': { qs: '6.7.0' }, '4.19.2': { qs: '6.11.0' } },
  jquery: { '3.4.1': {}, '3.5.0': {} },
  lodash: { '4.17.15': {}, '4.17.21': {} },
  next: { '15.1.0': {}, '15.2.3': {} },
  qs: { '6.7.0': {}, '6.7.3': {}, '6.11.0': {} },
  semver: { '7.3.5': {}, '7.5.2': {} },
};

function describePackage(name, url) {
  const versions = Object.entries(RELEASES[name]).map(([version, dependencies]) => [
    version,
    { name, version, dependencies, dist: { tarball: `${url}/${name}/-/${name}-${version}.tgz` } },
  ]);
  return { name, 'dist-tags': { latest: versions.at(-1)[0] }, versions: Object.fromEntries(versions) };
}

/**
 * Lets the real npm verify the sample's fixes with no network. It has no archives, so nothing can be installed.
 * @param cache A folder for npm's cache, so that the user's own stays as it is.
 */
async function startSampleRegistry(cache) {
  const server = http.createServer((request, response) => {
    const name = request.url.slice(1);
    const isKnown = Object.hasOwn(RELEASES, name);
    response.writeHead(isKnown ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(isKnown ? describePackage(name, `http://${request.headers.host}`) : {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    npm_config_registry: `http://127.0.0.1:${server.address().port}/`,
    npm_config_cache: cache,
    npm_config_omit_lockfile_registry_resolved: 'true',
    npm_config_update_notifier: 'false',
  };
  return { env, close: () => void server.close() };
}

module.exports = { startSampleRegistry };
