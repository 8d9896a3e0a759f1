import type { UnsupportedFiles } from './ecosystem';

const CONDA = /^dependencies *:/m;
const CYCLONEDX = /cyclonedx\.org\/schema/;

/** The well-known files of other ecosystems and tools, under OSV's name for the ecosystem where it has one. */
export const OTHER_FILES: Readonly<Record<string, UnsupportedFiles>> = {
  Bazel: { holds: 'any', lockfiles: ['MODULE.bazel.lock'] },
  Carthage: { lockfiles: ['Cartfile.resolved'], manifests: ['Cartfile'] },
  CocoaPods: { lockfiles: ['Podfile.lock'], manifests: ['Podfile'] },
  ConanCenter: { lockfiles: ['conan.lock'], manifests: ['conanfile.txt', 'conanfile.py'] },
  Conda: {
    holds: ['PyPI'],
    lockfiles: ['conda-lock.yml', 'pixi.lock'],
    manifests: ['environment.yml', 'environment.yaml', 'pixi.toml'],
    content: { 'environment.yml': CONDA, 'environment.yaml': CONDA },
  },
  CPAN: { lockfiles: ['cpanfile.snapshot'], manifests: ['cpanfile'] },
  CRAN: { lockfiles: ['renv.lock', 'packrat.lock'] },
  CycloneDX: {
    holds: 'any',
    lockfiles: ['*.cdx.xml'],
    manifests: ['bom.xml', '*sbom*.xml', '*cyclonedx.xml'],
    content: { 'bom.xml': CYCLONEDX, '*sbom*.xml': CYCLONEDX, '*cyclonedx.xml': CYCLONEDX },
  },
  Hackage: { lockfiles: ['cabal.project.freeze', 'stack.yaml.lock'], manifests: ['*.cabal'] },
  Julia: { lockfiles: ['JuliaManifest.toml', 'Manifest-v*.toml'] },
  opam: { lockfiles: ['*.opam.locked'] },
  Shards: { lockfiles: ['shard.lock'] },
  SPDX: {
    holds: 'any',
    lockfiles: ['*.spdx', '*.spdx.rdf', '*.spdx.rdf.xml', '*.spdx.yml', '*.spdx.yaml'],
    content: { '*.spdx': /\bpurl\b/ },
  },
  vcpkg: { manifests: ['vcpkg.json'] },
};
