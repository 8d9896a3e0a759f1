/** `expected` lists `line name version source`, with `?` for no version and nothing for the registry. */
interface Sample {
  file: string;
  text: string;
  expected: string[];
}

const json = (value) => JSON.stringify(value, null, 2);
const tarball = (name, version) => `https://registry.example.org/${name}/-/${name}-${version}.tgz`;

const spdxPackage = (purl) => {
  const name = purl.split(/[/@]/)[1];
  const reference = {
    referenceCategory: 'PACKAGE-MANAGER',
    referenceType: 'purl',
    referenceLocator: `pkg:${purl}`,
  };
  return JSON.stringify({ SPDXID: `SPDXRef-${name}`, name, externalRefs: [reference] });
};

/** `web` brings in an old `qs`, beside the project's own. `old` is an alias of `@acme/util`. */
export const PACKAGE_JSON = `{
  "name": "shop",
  "dependencies": {
    "web": "^4.1.0",
    "qs": "6.9.0",
    "old": "npm:@acme/util@~1.0.0",
    "ours": "file:../ours"
  },
  "devDependencies": { "fork": "github:acme/fork" },
  "peerDependencies": { "host": "*" }
}`;

export const NPM_LOCKFILES: Record<string, Sample> = {
  'npm 1': {
    file: 'package-lock.json',
    text: `{ "lockfileVersion": 1, "dependencies": {
  "web": { "version": "4.1.0", "requires": { "qs": "6.7.0" }, "dependencies": {
    "qs": { "version": "6.7.0", "resolved": "${tarball('qs', '6.7.0')}" } } },
  "qs": { "version": "6.9.0" },
  "old": { "version": "npm:@acme/util@1.0.2" },
  "ours": { "version": "file:../ours" },
  "fork": { "version": "github:acme/fork#0a1b" }
} }`,
    expected: [
      '2 web 4.1.0',
      '3 qs 6.7.0',
      '4 qs 6.9.0',
      '5 @acme/util 1.0.2',
      '6 ours ? workspace',
      '7 fork ? remote',
    ],
  },
  'npm 3': {
    file: 'package-lock.json',
    text: `{ "lockfileVersion": 3, "packages": {
  "": ${JSON.stringify(JSON.parse(PACKAGE_JSON))},
  "../ours": { "version": "1.0.0" },
  "node_modules/web": { "version": "4.1.0", "dependencies": { "qs": "6.7.0" } },
  "node_modules/web/node_modules/qs": { "version": "6.7.0", "resolved": "${tarball('qs', '6.7.0')}" },
  "node_modules/qs": { "version": "6.9.0" },
  "node_modules/old": { "name": "@acme/util", "version": "1.0.2" },
  "node_modules/ours": { "resolved": "../ours", "link": true },
  "node_modules/fork": { "version": "2.0.0", "resolved": "git+ssh://git@example.org/acme/fork.git#0a1b" }
} }`,
    expected: [
      '4 web 4.1.0',
      '5 qs 6.7.0',
      '6 qs 6.9.0',
      '7 @acme/util 1.0.2',
      '8 ours ? workspace',
      '9 fork 2.0.0 remote',
    ],
  },
  'Yarn classic': {
    file: 'yarn.lock',
    text: `# yarn lockfile v1

"old@npm:@acme/util@~1.0.0":
  version "1.0.2"
qs@6.7.0, "qs@>=6.5 <6.8":
  version "6.7.0"
qs@6.9.0:
  version "6.9.0"
web@^4.1.0:
  version "4.1.0"
  dependencies:
    qs ">=6.5 <6.8"
"fork@github:acme/fork":
  version "2.0.0"
  dependencies:
    version "^1.0.0"
version@^1.0.0:
  version "1.0.1"
`,
    expected: [
      '3 @acme/util 1.0.2',
      '5 qs 6.7.0',
      '7 qs 6.9.0',
      '9 web 4.1.0',
      '13 fork 2.0.0 remote',
      '17 version 1.0.1',
    ],
  },
  'Yarn Berry': {
    file: 'yarn.lock',
    text: `__metadata:
  version: 8
"old@npm:@acme/util@~1.0.0":
  version: 1.0.2
  resolution: "@acme/util@npm:1.0.2"
"qs@npm:6.7.0, qs@npm:~6.7":
  version: 6.7.0
  resolution: "qs@npm:6.7.0"
"qs@npm:6.9.0":
  version: 6.9.0
  resolution: "qs@npm:6.9.0"
"web@npm:^4.1.0":
  version: 4.1.0
  resolution: "web@npm:4.1.0"
  dependencies:
    qs: "npm:~6.7"
"shop@workspace:.":
  version: 0.0.0-use.local
  resolution: "shop@workspace:."
"fork@github:acme/fork":
  version: 2.0.0
  resolution: "fork@https://example.org/acme/fork.git#commit=0a1b"
`,
    expected: [
      '3 @acme/util 1.0.2',
      '6 qs 6.7.0',
      '9 qs 6.9.0',
      '12 web 4.1.0',
      '17 shop 0.0.0-use.local workspace',
      '20 fork 2.0.0 remote',
    ],
  },
  Bun: {
    file: 'bun.lock',
    text: `{ "lockfileVersion": 1, "workspaces": { "": ${JSON.stringify(JSON.parse(PACKAGE_JSON))} }, "packages": {
  "web": ["web@4.1.0", "", { "dependencies": { "qs": "6.7.0" } }, "sha512-AA=="],
  "web/qs": ["qs@6.7.0", "https://registry.example.org/", {}, "sha512-AA=="],
  "qs": ["qs@6.9.0", "", {}, "sha512-AA=="],
  "old": ["@acme/util@1.0.2", "", {}, "sha512-AA=="],
  "ours": ["ours@file:../ours", {}],
  "fork": ["fork@github:acme/fork#0a1b", {}, "acme-fork-0a1b"],
} }`,
    expected: [
      '2 web 4.1.0',
      '3 qs 6.7.0',
      '4 qs 6.9.0',
      '5 @acme/util 1.0.2',
      '6 ours ? workspace',
      '7 fork ? remote',
    ],
  },
  'pnpm 5': {
    file: 'pnpm-lock.yaml',
    text: `lockfileVersion: 5.4
dependencies:
  web: 4.1.0_@acme+host@1.0.0
  qs: 6.9.0
  old: /@acme/util/1.0.2
packages:
  /@acme/util/1.0.2: {}
  /qs/6.7.0: {}
  /qs/6.9.0: {}
  /web/4.1.0_@acme+host@1.0.0:
    dependencies: {qs: 6.7.0}
  example.org/acme/fork/0a1b: {name: fork, version: 2.0.0}
`,
    expected: ['7 @acme/util 1.0.2', '8 qs 6.7.0', '9 qs 6.9.0', '10 web 4.1.0', '12 fork 2.0.0 remote'],
  },
  'pnpm 6': {
    file: 'pnpm-lock.yaml',
    text: `lockfileVersion: '6.0'
dependencies:
  web: {specifier: ^4.1.0, version: 4.1.0(host@1.0.0)}
  qs: {specifier: 6.9.0, version: 6.9.0}
  old: {version: /@acme/util@1.0.2}
packages:
  /@acme/util@1.0.2: {}
  /qs@6.7.0: {}
  /qs@6.9.0: {}
  /web@4.1.0(host@1.0.0):
    dependencies: {qs: 6.7.0}
  /web@4.1.0(host@2.0.0): {}
  example.org/acme/fork/0a1b: {name: fork, version: 2.0.0}
  mirror.example.org/@acme/far@3.0.0: {name: '@acme/far', version: 3.0.0}
`,
    expected: [
      '7 @acme/util 1.0.2',
      '8 qs 6.7.0',
      '9 qs 6.9.0',
      '10 web 4.1.0',
      '14 fork 2.0.0 remote',
      '14 @acme/far 3.0.0',
    ],
  },
  'pnpm 9': {
    file: 'pnpm-lock.yaml',
    text: `lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      web: {specifier: ^4.1.0, version: 4.1.0(host@1.0.0)}
      qs: {specifier: 6.9.0, version: 6.9.0}
      old: {version: '@acme/util@1.0.2'}
packages:
  '@acme/util@1.0.2': {}
  qs@6.7.0: {}
  qs@6.9.0: {}
  web@4.1.0: {}
  ours@file:../ours: {}
  fork@https://example.org/acme/fork/tar.gz/0a1b: {version: 2.0.0}
snapshots:
  web@4.1.0(host@1.0.0):
    dependencies: {qs: 6.7.0}
`,
    expected: [
      '9 @acme/util 1.0.2',
      '10 qs 6.7.0',
      '11 qs 6.9.0',
      '12 web 4.1.0',
      '13 ours ? workspace',
      '14 fork 2.0.0 remote',
    ],
  },
};

export const SAMPLES: Record<string, Sample> = {
  ...NPM_LOCKFILES,
  'package.json': {
    file: 'package.json',
    text: PACKAGE_JSON,
    expected: ['4 web ?', '5 qs 6.9.0', '6 @acme/util ?', '7 ours ? workspace', '9 fork ? remote'],
  },
  requirements: {
    file: 'requirements-dev.txt',
    text: `# pinned \\
Web_Kit[async, tls] == 2.0.0 ; python_version >= "3.9"  # why
--index-url https://example.org/simple
-r requirements.txt
hashed==1.0 \\
    --hash=sha256:0a1b
open>=1,<2
wild==1.*
bare
-e .
git+https://user:secret@example.org/fork.git@0a1b#egg=fork
wheel @ https://example.org/wheel-1.0.whl
frozen @ file:///build/frozen_1671/work
packed @ file:../packed-1.0.tar.gz ; python_version >= "3.9"
ours @ file:///\${PROJECT_ROOT}/ours
set==\${VERSION}
last==1.0 \\`,
    expected: [
      '2 Web_Kit 2.0.0',
      '5 hashed 1.0',
      '7 open ?',
      '8 wild ?',
      '9 bare ?',
      '10 . ? workspace',
      '11 fork ? remote',
      '12 wheel ? remote',
      '13 frozen ? remote',
      '14 packed ? remote',
      '15 ours ? workspace',
      '16 set ?',
      '17 last 1.0',
    ],
  },
  pyproject: {
    file: 'pyproject.toml',
    text: `[project]
name = "shop"
dependencies = [
  "Web_Kit[tls]>=2.0; python_version < \\"3.13\\"",
  'ours',
]
optional-dependencies.all = ["shop[cli]"]
[dependency-groups]
dev = ["lint (==1.2)", { include-group = "docs" }]
[tool.uv.sources]
ours = { workspace = true }
[tool.poetry.dependencies]
python = "^3.9"
exact = "1.4.0"
[tool.poetry.group.test.dependencies]
caret = { version = "^2.1", extras = ["x"] }
fork = { git = "https://example.org/fork.git" }
packed = { path = "wheels/packed-1.0.whl" }
`,
    expected: [
      '4 Web_Kit ?',
      '5 ours ? workspace',
      '7 shop ? workspace',
      '9 lint 1.2',
      '14 exact 1.4.0',
      '16 caret ?',
      '17 fork ? remote',
      '18 packed ? remote',
    ],
  },
  Poetry: {
    file: 'poetry.lock',
    text: `[[package]]
name = "web-kit"
version = "2.0.0"
[package.dependencies]
Fork = "*"
[[package]]
name = "fork"
version = "1.0"
[package.source]
type = "git"
`,
    expected: ['2 web-kit 2.0.0', '7 fork 1.0 remote'],
  },
  uv: {
    file: 'uv.lock',
    text: `version = 1
[[package]]
name = "shop"
source = { editable = "." }
dependencies = [{ name = "web-kit" }]
[[package]]
name = "web-kit"
version = "2.0.0"
source = { registry = "https://example.org/simple" }
`,
    expected: ['3 shop ? workspace', '7 web-kit 2.0.0'],
  },
  'pnpm catalogs': {
    file: 'pnpm-workspace.yaml',
    text: `packages: [apps/*]
catalog:
  web: ^4.1.0
catalogs:
  legacy:
    qs: '6.7.0'
`,
    expected: ['3 web ?', '6 qs 6.7.0'],
  },
  PDM: {
    file: 'pdm.lock',
    text: `[metadata]
groups = ["default", "dev"]
[[package]]
name = "web-kit"
version = "2.0.0"
groups = ["default"]
dependencies = ["Fork>=1; python_version < \\"3.12\\""]
[[package]]
name = "fork"
version = "1.0"
git = "https://example.org/fork.git"
[[package]]
name = "lint"
version = "1.2"
groups = ["dev"]
`,
    expected: ['4 web-kit 2.0.0', '9 fork 1.0 remote', '13 lint 1.2'],
  },
  Rye: {
    file: 'requirements-dev.lock',
    text: `# generated by rye
-e file:.
markup==1.1
    # via web-kit
web-kit==2.0.0
    # via shop
lint==1.2
`,
    expected: ['2 file:. ? workspace', '3 markup 1.1', '5 web-kit 2.0.0', '7 lint 1.2'],
  },
  pylock: {
    file: 'pylock.dev.toml',
    text: `lock-version = "1.0"
[[packages]]
name = "web-kit"
version = "2.0.0"
[[packages.wheels]]
name = "web_kit-2.0.0-py3-none-any.whl"
[[packages]]
name = "fork"
vcs = { type = "git", url = "https://example.org/fork.git" }
[[packages]]
name = "shop"
directory = { path = "." }
`,
    expected: ['3 web-kit 2.0.0', '8 fork ? remote', '11 shop ? workspace'],
  },
  Pipfile: {
    file: 'Pipfile',
    text: `[requires]
python_version = "3.12"
[packages]
Web_Kit = { version = ">=2.0", extras = ["tls"] }
fork = { git = "https://example.org/fork.git" }
shop = { path = ".", editable = true }
[dev-packages]
lint = "==1.2"
`,
    expected: ['4 Web_Kit ?', '5 fork ? remote', '6 shop ? workspace', '8 lint 1.2'],
  },
  'Pipfile.lock': {
    file: 'Pipfile.lock',
    text: `{ "_meta": { "requires": { "python_version": "3.12" } }, "default": {
  "web-kit": { "version": "==2.0.0" },
  "fork": { "git": "https://example.org/fork.git", "ref": "0a1b" }
}, "develop": { "lint": { "version": "==1.2" } } }`,
    expected: ['2 web-kit 2.0.0', '3 fork ? remote', '4 lint 1.2'],
  },
  Gemfile: {
    file: 'Gemfile',
    text: `source 'https://example.org'
gem 'markup', '~> 1.13', ">= 1.13.0", require: false # why
gem("pinned", # why
  "2.0.1")
group :development, :test do
  if ENV['CI']
    gem 'fork', github: 'acme/fork'
  end
  gem 'lint'
end
path 'engines' do
  gem 'ours'
end
gem 'debug', groups: %i[development test]
gem 'last'
`,
    expected: [
      '2 markup ?',
      '3 pinned 2.0.1',
      '7 fork ? remote',
      '9 lint ?',
      '12 ours ? workspace',
      '14 debug ?',
      '15 last ?',
    ],
  },
  'composer.json': {
    file: 'composer.json',
    text: `{ "require": { "php": "^8.2", "ext-json": "*",
  "acme/http": "^5.0|^6.3" },
  "require-dev": { "acme/edge": "dev-main", "acme/lint": "1.2.0" } }`,
    expected: ['2 acme/http ?', '3 acme/edge ?', '3 acme/lint 1.2.0'],
  },
  workflow: {
    file: '.github/workflows/ci.yml',
    text: `on: push
jobs:
  test:
    steps:
      - uses: acme/checkout@v4.1.1
      - uses: "acme/cache/restore@${'0a1b'.repeat(10)}" # v3.2.0
      - uses: acme/hashed@${'0a1b'.repeat(10)} # v3
      - uses: acme/floating@v4 # v4.0.0
      - uses: ./.github/actions/ours
      - uses: docker://alpine:3.20
        with: { uses: not/this@v1.0.0 }
  release:
    uses: acme/flows/.github/workflows/release.yml@1.0.0
`,
    expected: [
      '5 acme/checkout 4.1.1',
      '6 acme/cache 3.2.0',
      '7 acme/hashed ?',
      '8 acme/floating ?',
      '9 ./.github/actions/ours ? workspace',
      '10 docker://alpine:3.20 ? remote',
      '13 acme/flows 1.0.0',
    ],
  },
  'composite action': {
    file: 'action.yaml',
    text: 'runs:\n  using: composite\n  steps:\n    - uses: acme/checkout@v4.1.1\n',
    expected: ['4 acme/checkout 4.1.1'],
  },
  CycloneDX: {
    file: 'shop.cdx.json',
    text: `{ "bomFormat": "CycloneDX", "specVersion": "1.5", "metadata": { "component": { "bom-ref": "shop" } }, "components": [
  { "type": "library", "name": "web", "bom-ref": "web", "purl": "pkg:npm/web@4.1.0", "components": [
    { "type": "library", "name": "qs", "bom-ref": "qs", "purl": "pkg:npm/qs@6.7.0", "scope": "excluded" }] },
  { "type": "library", "name": "json", "purl": "pkg:maven/org.x/json@2.9.1?type=jar" },
  { "type": "library", "name": "zlib", "purl": "pkg:deb/debian/zlib@1.2" }
], "dependencies": [{ "ref": "shop", "dependsOn": ["web"] }, { "ref": "web", "dependsOn": ["qs"] }] }`,
    expected: ['2 web 4.1.0', '3 qs 6.7.0', '4 org.x:json 2.9.1'],
  },
  SPDX: {
    file: 'shop.spdx.json',
    text: `{ "spdxVersion": "SPDX-2.3", "SPDXID": "SPDXRef-DOCUMENT", "documentDescribes": ["SPDXRef-shop"], "packages": [
${['npm/shop@1.0.0', 'npm/web@4.1.0', 'pypi/open@%3E%3D1', 'gem/markup@1.13.0-java'].map(spdxPackage).join(',\n')}
], "relationships": [
  { "spdxElementId": "SPDXRef-web", "relationshipType": "DEV_DEPENDENCY_OF", "relatedSpdxElement": "SPDXRef-shop" }] }`,
    expected: ['3 web 4.1.0', '4 open ?', '5 markup 1.13.0'],
  },
  Go: {
    file: 'go.mod',
    text: `module example.org/shop
go 1.21
toolchain go1.22.3
require example.org/web v2.7.1+incompatible
require (
	// a comment
	"example.org/text" v0.3.6 // indirect
	example.org/old v1.0.0
	example.org/ours v0.0.0
)
replace (
	example.org/old => example.org/new v1.1.0
	example.org/ours v0.0.0 => ../ours
	example.org/text v0.1.0 => example.org/unused v0.2.0
)
exclude example.org/web v1.0.0
retract (
	[v1.0.0, v1.0.5] // a range
)
`,
    expected: [
      '3 stdlib 1.22.3',
      '4 example.org/web v2.7.1+incompatible',
      '7 example.org/text v0.3.6',
      '9 example.org/ours ? workspace',
      '12 example.org/new v1.1.0',
    ],
  },
  'Cargo.toml': {
    file: 'Cargo.toml',
    text: `[package]
name = "shop"
[dependencies]
web = "4.1"
clock = { package = "time", version = "=0.3.5" }
shared.workspace = true
ours = { path = "../ours", version = "1" }
[target.'cfg(unix)'.dev-dependencies.fork]
git = "https://example.org/fork"
`,
    expected: ['4 web ?', '5 time 0.3.5', '6 shared ?', '7 ours ? workspace', '8 fork ? remote'],
  },
  'Cargo.lock': {
    file: 'Cargo.lock',
    text: `version = 4
[[package]]
name = "shop"
version = "0.1.0"
dependencies = ["time 0.3.5", "web"]
[[package]]
name = "time"
version = "0.1.40"
source = "registry+https://example.org/index"
[[package]]
name = "time"
version = "0.3.5"
source = "sparse+https://example.org/index"
[[package]]
name = "web"
version = "4.1.0"
source = "registry+https://example.org/index"
dependencies = ["time 0.1.40 (registry+https://example.org/index)"]
`,
    expected: ['3 shop 0.1.0 workspace', '7 time 0.1.40', '11 time 0.3.5', '15 web 4.1.0'],
  },
  Maven: {
    file: 'pom.xml',
    text: `<project xsi:schemaLocation="maven.xsd">
  <parent><groupId>org.shop</groupId><version>3.0</version></parent>
  <properties><base>2.9.1</base><json.version>\${base}</json.version><loop>\${loop}</loop></properties>
  <dependencyManagement><dependencies>
    <dependency><groupId>org.x</groupId><artifactId>log</artifactId><version>1.2</version></dependency>
  </dependencies></dependencyManagement>
  <dependencies>
    <dependency><groupId>org.x</groupId><artifactId>json</artifactId><version>\${json.version}</version>
      <exclusions><exclusion><groupId>org.x</groupId><artifactId>no</artifactId></exclusion></exclusions></dependency>
    <dependency><groupId>org.x</groupId><artifactId>log</artifactId></dependency>
    <dependency><groupId>org.x</groupId><artifactId>inherited</artifactId></dependency>
    <dependency><groupId>org.x</groupId><artifactId>circle</artifactId><version>\${loop}</version></dependency>
    <dependency><groupId>org.x</groupId><artifactId>range</artifactId><version>[1.0,2.0)</version></dependency>
    <dependency><groupId>\${project.groupId}</groupId><artifactId>ours</artifactId><version>\${project.version}</version></dependency>
  </dependencies>
</project>`,
    expected: [
      '8 org.x:json 2.9.1',
      '10 org.x:log 1.2',
      '11 org.x:inherited ?',
      '12 org.x:circle ?',
      '13 org.x:range ?',
      '14 org.shop:ours 3.0',
    ],
  },
  Gradle: {
    file: 'gradle.lockfile',
    text: '# generated\norg.x:json:2.9.1=compileClasspath,runtimeClasspath\nempty=annotationProcessor\n',
    expected: ['2 org.x:json 2.9.1'],
  },
  Bundler: {
    file: 'Gemfile.lock',
    text: `PATH
  remote: .
  specs:
    shop (0.1.0)

GEM
  remote: https://example.org/
  specs:
    markup (1.13.0-x86_64-linux)
      racc (~> 1.4)
    racc (1.6.0.rc1)

DEPENDENCIES
  markup (= 1.13.0)
`,
    expected: ['4 shop 0.1.0 workspace', '9 markup 1.13.0', '11 racc 1.6.0.rc1'],
  },
  Composer: {
    file: 'composer.lock',
    text: `{ "packages": [
  { "name": "acme/http", "version": "v6.3.3", "source": {}, "notification-url": "https://example.org/" },
  { "name": "acme/fork", "version": "1.0.0", "source": { "type": "git" } },
  { "name": "acme/ours", "version": "1.0.0", "dist": { "type": "path" } }
], "packages-dev": [{ "name": "acme/edge", "version": "dev-main" }] }`,
    expected: [
      '2 acme/http v6.3.3',
      '3 acme/fork 1.0.0 remote',
      '4 acme/ours 1.0.0 workspace',
      '5 acme/edge dev-main',
    ],
  },
  NuGet: {
    file: 'packages.lock.json',
    text: json({
      version: 1,
      dependencies: { 'net8.0': { 'Acme.Json': { resolved: '12.0.1' }, ours: { type: 'Project' } } },
    }),
    expected: ['5 Acme.Json 12.0.1', '8 ours ? workspace'],
  },
};
