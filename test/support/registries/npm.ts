import { createHash } from 'node:crypto';
import { inFolder, type Published, type Releases, startRegistry, tarball } from './registry';

function serve(name: string, releases: Published[], url: string) {
  const files = {};
  const versions = {};
  for (const { version, dependencies, manifest, withdrawn, files: more } of releases) {
    const content = { name, version, dependencies, ...manifest };
    const archive = tarball(inFolder('package', { 'package.json': JSON.stringify(content), ...more }));
    const file = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
    const dist = {
      tarball: `${url}/${file}`,
      shasum: createHash('sha1').update(archive).digest('hex'),
      integrity: `sha512-${createHash('sha512').update(archive).digest('base64')}`,
    };
    files[file] = archive;
    versions[version] = { ...content, dist, ...(withdrawn && { deprecated: 'Do not use this release.' }) };
  }
  const latest = (releases.findLast(({ version }) => !version.includes('-')) ?? releases[0]).version;
  const times = releases.map(({ version, published }) => [version, published]);
  const modified = releases
    .map(({ published }) => published)
    .sort()
    .at(-1);
  const time = { modified, ...Object.fromEntries(times) };
  return {
    ...files,
    [`${name}/index.json`]: JSON.stringify({ name, 'dist-tags': { latest }, versions, time, modified }),
  };
}

export const npmRegistry = (releases: Releases, tool: 'npm' | 'pnpm' | 'yarn 1' | 'yarn 4' = 'npm') =>
  startRegistry(
    {
      programs: tool === 'npm' ? [] : [tool],
      serve,
      settings: ({ url }) => ({
        home: {
          '.npmrc': `registry=${url}/\naudit=false\nfund=false\nupdate-notifier=false\nfetch-retries=0\n`,
          '.yarnrc': `registry "${url}/"\ndisable-self-update-check true\n`,
        },
        env: {
          npm_config_registry: `${url}/`,
          YARN_NPM_REGISTRY_SERVER: url,
          YARN_UNSAFE_HTTP_WHITELIST: '127.0.0.1',
          YARN_ENABLE_TELEMETRY: 'false',
        },
      }),
      caches: ['.npm', '.cache', '.yarn/berry/metadata'],
    },
    releases,
  );
