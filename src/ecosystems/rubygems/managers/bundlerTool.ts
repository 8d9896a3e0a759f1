import path from 'node:path';
import type { ToolCommand } from '../../../workspace/runner/toolRunner';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import type { SourceFile } from '../../projectFiles';
import { lockfileRun, QUOTED_PATH, type Resolver } from '../../resolver';
import type { TrialTool } from '../../trialTool';

const FILES: ToolFiles = {
  below: ['Gemfile*', 'gems.{rb,locked}', '*.gemspec', '*.gemfile', 'version.rb', '.bundle/config'],
  above: ['.ruby-version', '.tool-versions'],
  home: ['.bundle/config'],
  references: {
    in: ['Gemfile*', '*.gemspec', '*.gemfile', 'gems.rb'],
    pattern: QUOTED_PATH,
    extension: '.rb',
  },
};

function bundleLock(gemfile: string, ...args: string[]): ToolCommand {
  // `bundle exec` sets the first two to the user's own files.
  const env = {
    BUNDLE_GEMFILE: path.basename(gemfile),
    BUNDLE_LOCKFILE: undefined,
    BUNDLE_FROZEN: 'false',
    BUNDLE_DEPLOYMENT: 'false',
  };
  return { program: 'bundle', args: ['lock', ...args], env };
}

export const resolveWithBundler: Resolver = (target) => {
  const name = path.basename(target.manifest);
  const lockfile = name === 'gems.rb' ? 'gems.locked' : `${name}.lock`;
  return lockfileRun(target, 'Bundler', FILES, bundleLock(target.manifest), lockfile);
};

/** A Gemfile with several sources does not tell which of them may be asked for a name. */
function findRemote({ text, kind }: SourceFile, name: string): string | undefined {
  if (kind.role === 'manifest') {
    const isOnly = text.match(/^[^#\n]*\bsource\b/gm)?.length === 1;
    return isOnly ? /^source[\s(]+["']([^\s"'\\#]+)/m.exec(text)?.[1] : undefined;
  }
  const section = text.split(/^GEM\r?$/m).find((each) => each.includes(`\n    ${name} (`));
  return /^ {2}remote: ([^\s'\\]+)/m.exec(section ?? '')?.[1];
}

export const BUNDLER_TRIAL: TrialTool = {
  files: FILES,
  canUpdate: () => true,
  async listReleases({ copy, folder, source }, name) {
    const remote = findRemote(source, name);
    if (!remote || !/^[\w.-]+$/.test(name)) {
      return [];
    }
    // `gem list` lacks Bundler's mirrors and credentials. Bundler lists the versions when none of them fits.
    const gemfile = path.join(folder, 'cve-lens.gemfile');
    await copy.write(gemfile, `source '${remote}'\ngem '${name}', '> 999999999'\n`);
    const { tail } = await copy.tryRun({ ...bundleLock(gemfile), folder });
    const versions = copy
      .presentable(tail)
      .flatMap((line) => /^\d[\w.]*/.exec(line.split(`* ${name}-`)[1] ?? '') ?? []);
    return [...new Set(versions)].map((version) => ({ version }));
  },
  async lock({ copy, folder, source }, updates) {
    const gemfile =
      path.basename(source.file) === 'gems.locked' ? 'gems.rb' : source.file.replace(/\.lock$/, '');
    const names = [...new Set(updates.map(({ name }) => name))];
    const level = updates.some(({ keepsMajor }) => keepsMajor) ? ['--minor'] : [];
    await copy.run({
      ...bundleLock(gemfile, ...(names.length > 0 ? [...level, '--conservative', '--update', ...names] : [])),
      folder,
    });
  },
};
