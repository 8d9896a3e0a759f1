import { type Published, type Releases, startRegistry, writeAll, zip } from './registry';

const archiveName = ({ name, version }: Published) => `dist/${name}/${version}.zip`;

const serve = (name: string, releases: Published[]) =>
  Object.fromEntries(
    releases.map((each) => [archiveName(each), zip({ 'composer.json': JSON.stringify({ name }) })]),
  );

function index(folder: string, releases: Published[]) {
  const packages = {};
  for (const release of releases) {
    const { name, version, dependencies, published, manifest } = release;
    const dist = { type: 'zip', url: `${folder}/${archiveName(release)}` };
    (packages[name] ??= {})[version] = {
      name,
      version,
      require: dependencies,
      time: published,
      dist,
      ...manifest,
    };
  }
  writeAll(folder, { 'packages.json': JSON.stringify({ packages }) });
}

export const composerRegistry = (releases: Releases) =>
  startRegistry(
    {
      programs: ['composer'],
      serve,
      index,
      settings: ({ folder, home }) => ({
        home: {
          '.composer/config.json': JSON.stringify({
            repositories: { test: { type: 'composer', url: `file://${folder}` }, packagist: false },
          }),
        },
        env: {
          COMPOSER_HOME: `${home}/.composer`,
          COMPOSER_ALLOW_SUPERUSER: '1',
          COMPOSER_DISABLE_NETWORK: '1',
        },
      }),
      caches: ['.composer/cache'],
    },
    releases,
  );
