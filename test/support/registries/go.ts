import { inFolder, type Published, type Releases, startRegistry, zip } from './registry';

/** Each module has a package at its root, which imports those of its dependencies. */
function serve(name: string, releases: Published[]) {
  const files = { [`${name}/@v/list`]: releases.map(({ version }) => `${version}\n`).join('') };
  const retractions = releases.filter((each) => each.withdrawn).map(({ version }) => `retract ${version}\n`);
  for (const { version, dependencies, published, files: more } of releases) {
    const entries = Object.entries(dependencies);
    const requirements = entries.map(([other, at]) => `require ${other} ${at}\n`);
    const retracted = version === releases.at(-1).version ? retractions : [];
    const mod = `module ${name}\n\ngo 1.16\n\n${[...requirements, ...retracted].join('')}`;
    const source = `package lib\n\n${entries.map(([other]) => `import _ "${other}"\n`).join('')}`;
    files[`${name}/@v/${version}.info`] = JSON.stringify({ Version: version, Time: published });
    files[`${name}/@v/${version}.mod`] = mod;
    files[`${name}/@v/${version}.zip`] = zip(
      inFolder(`${name}@${version}`, { 'go.mod': mod, 'lib.go': source, ...more }),
    );
  }
  return files;
}

export const goRegistry = (releases: Releases) =>
  startRegistry(
    {
      programs: ['go'],
      serve,
      settings: ({ url }) => ({
        // Go makes its cache read-only otherwise, and then the home folder can't be removed.
        env: { GOPROXY: url, GOSUMDB: 'off', GOFLAGS: '-modcacherw', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' },
        home: { '.config/go/telemetry/mode': 'off' },
      }),
    },
    releases,
  );
