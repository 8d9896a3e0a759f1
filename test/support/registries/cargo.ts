import { createHash } from 'node:crypto';
import { inFolder, type Published, type Releases, startRegistry, tarball, writeAll } from './registry';

/** Names have four letters or more, as shorter ones have another place in the index. */
function serve(name: string, releases: Published[]) {
  const files = {};
  const lines = releases.map(({ version, dependencies, withdrawn = false, manifest }) => {
    const entries = Object.entries(dependencies);
    const table = entries.map(([other, range]) => `${other} = "${range}"\n`).join('');
    const toml = `[package]\nname = "${name}"\nversion = "${version}"\n[dependencies]\n${table}`;
    const crate = tarball(inFolder(`${name}-${version}`, { 'Cargo.toml': toml, 'src/lib.rs': '' }));
    files[`crates/${name}/${version}/download`] = crate;
    const deps = entries.map(([name, req]) => ({
      name,
      req,
      features: [],
      optional: false,
      default_features: true,
    }));
    const cksum = createHash('sha256').update(crate).digest('hex');
    return JSON.stringify({ name, vers: version, deps, cksum, features: {}, yanked: withdrawn, ...manifest });
  });
  return { ...files, [`${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: lines.join('\n') };
}

export const cargoRegistry = (releases: Releases) =>
  startRegistry(
    {
      programs: ['cargo'],
      serve,
      settings({ url, folder }) {
        writeAll(folder, { 'config.json': JSON.stringify({ dl: `${url}/crates` }) });
        const config = `[source.crates-io]\nreplace-with = "test"\n[source.test]\nregistry = "sparse+${url}/"\n[net]\nretry = 0\n`;
        return { home: { '.cargo/config.toml': config } };
      },
      caches: ['.cargo/registry/index'],
    },
    releases,
  );
