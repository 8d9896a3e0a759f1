import path from 'node:path';
import type { SourceRules } from '../sourceRules';

const toIdentifier = (name: string): string => name.replaceAll('-', '_');

export const CARGO_SOURCE: SourceRules = {
  language: 'rust',
  importsOnlyDeclared: true,
  async readNames({ project, sourceFiles, readText }) {
    const { nodes, directEdges } = project.graph;
    const manifests = await Promise.all(
      project.files.filter((file) => file.endsWith('.toml')).map((file) => readText(file)),
    );
    const crates = [
      ...directEdges.map(({ to, declaration }) => declaration?.alias ?? to.name),
      ...nodes.filter(({ source }) => source === 'workspace').map(({ name }) => name),
      ...manifests.flatMap((text) => /^\[lib\][^[]*?^name\s*=\s*"(.*?)"/m.exec(text)?.[1] ?? []),
    ];
    const modules = sourceFiles.map((file) =>
      path.basename(file) === 'mod.rs' ? path.basename(path.dirname(file)) : path.parse(file).name,
    );
    return {
      known: [...new Set([...crates.map(toIdentifier), ...modules])],
      findNames({ name }, alias, code) {
        const crate = toIdentifier(alias ?? name);
        return {
          imports: [crate],
          symbols: code
            .flatMap(({ symbols }) => symbols)
            .map((symbol) => ({ name: crate, symbol: symbol.replace(/^.*?::/, '') })),
          // Such a crate links a native library by being a dependency.
          isImplicit: /-(?:sys|src)$/.test(name),
        };
      },
    };
  },
};
