import { createHash } from 'node:crypto';
import { execFileSync } from 'node:child_process';
import { type Published, type Releases, startRegistry, writeAll } from './registry';

const BUILD_GEMS = `
  require 'json'; require 'rubygems/package'
  JSON.parse(STDIN.read).each do |release|
    spec = Gem::Specification.new(release['name'], release['version']) { |s| s.summary = 'Test'; s.authors = ['Test'] }
    release['dependencies'].each { |name, range| spec.add_dependency(name, *range.split(',')) }
    Gem::Package.build(spec, true, false, "gems/#{spec.file_name}")
  end`;

const infoFile = (releases: Published[]) => {
  const lines = releases.map(({ version, dependencies }) => {
    const ranges = Object.entries(dependencies).map(
      ([name, range]) => `${name}:${range.replace(/, */g, '&')}`,
    );
    return `${version} ${ranges.join(',')}|\n`;
  });
  return `---\n${lines.join('')}`;
};

/** Bundler's compact index. A yanked gem is left out of it. */
function index(folder: string, all: Published[]) {
  const releases = all.filter(({ withdrawn }) => !withdrawn);
  const lines = [...new Set(releases.map(({ name }) => name))].map((name) => {
    const own = releases.filter((each) => each.name === name);
    writeAll(folder, { [`info/${name}`]: infoFile(own) });
    const checksum = createHash('md5').update(infoFile(own)).digest('hex');
    return `${name} ${own.map(({ version }) => version).join(',')} ${checksum}\n`;
  });
  writeAll(folder, { versions: `---\n${lines.join('')}`, 'gems/.keep': '' });
  execFileSync('ruby', ['-e', BUILD_GEMS], { cwd: folder, input: JSON.stringify(releases) });
}

/** It mirrors every source, so a Gemfile can name any. */
export const rubygemsRegistry = (releases: Releases) =>
  startRegistry(
    {
      programs: ['bundle'],
      serve: () => ({}),
      index,
      settings: ({ url, home }) => ({
        env: {
          BUNDLE_MIRROR__ALL: url,
          BUNDLE_RETRY: '0',
          BUNDLE_PATH: `${home}/gems`,
          BUNDLE_SILENCE_ROOT_WARNING: '1',
        },
      }),
      caches: ['.bundle/cache'],
    },
    releases,
  );
