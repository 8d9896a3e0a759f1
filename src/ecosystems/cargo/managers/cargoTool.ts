import path from 'node:path';
import type { ToolFiles } from '../../../workspace/runner/toolFiles';
import { findFolderAbove, lockfileRun, type Resolver } from '../../resolver';
import type { TrialTool } from '../../trialTool';

const FILES: ToolFiles = {
  below: ['Cargo.toml', 'Cargo.lock'],
  above: ['.cargo/config.toml', '.cargo/config', 'rust-toolchain.toml', 'rust-toolchain'],
  home: ['.cargo/config.toml'],
  // Cargo refuses a package without the source file of each target.
  empty: ['src/{lib,main}.rs', '{bin,examples,tests,benches}/*.rs', '{bin,examples,tests,benches}/*/main.rs'],
  references: { in: ['Cargo.toml'], pattern: String.raw`(?:\bpath\s*=\s*["']|["'](?=\.\./))([^"'\n]+)` },
};

const UPDATE_WORKSPACE = { program: 'cargo', args: ['update', '--workspace'] };

export const resolveWithCargo: Resolver = async ({ folder, manifest }) => {
  const isRoot = (text: string, above: string): boolean => {
    const excluded = /^\s*exclude\s*=\s*\[[^\]]*/m.exec(text)?.[0] ?? '';
    const below = `${path.relative(above, folder).split(path.sep).join('/')}/`;
    const isExcluded = [...excluded.matchAll(/["'](?:\.\/)?(.+?)\/?["']/g)].some(([, each]) =>
      below.startsWith(`${each}/`),
    );
    return /^\s*\[workspace[\].]/m.test(text) && !isExcluded;
  };
  const root = (await findFolderAbove(folder, 'Cargo.toml', isRoot)) ?? folder;
  return lockfileRun({ folder: root, manifest }, 'Cargo', FILES, UPDATE_WORKSPACE, 'Cargo.lock');
};

export const CARGO_TRIAL: TrialTool = {
  files: FILES,
  canUpdate: () => true,
  writeRange: (lowest, below) => (below ? `>=${lowest}, <${below}` : `>=${lowest}`),
  async lock({ copy, folder, source }, updates) {
    if (updates.length === 0 || (await copy.listChanged()).length > 0) {
      await copy.run({ ...UPDATE_WORKSPACE, folder });
    }
    // Cargo refuses a version that an edit has taken out of the lockfile.
    const lockfile = ((await copy.read(source.file)) ?? '').replaceAll('\r', '');
    const locked = updates.filter(({ name, version }) =>
      lockfile.includes(`name = "${name}"\nversion = "${version}"`),
    );
    if (locked.length > 0) {
      await copy.run({
        folder,
        program: 'cargo',
        args: ['update', ...locked.map(({ name, version }) => `--package=${name}@${version}`)],
      });
    }
  },
};
