import assert from 'node:assert/strict';
import path from 'node:path';
import { privateMatcher } from '../../../src/inventory/privateMatcher';
import { inventoryOfPaths } from '../../../src/inventory/paths';
import { findPrivateNames, listRegistryUsers } from '../../../src/inventory/privateNames';
import { tempFolder } from '../../support/temp';

const publicUrl = (name: string, domain = 'org') => `https://${name}.${domain}/`;
const OWN = 'https://packages.acme.example';
const MIRROR = 'https://registry.example.org';

/** The project is in `repo/app`, and the user's home in `home`. */
async function privateIn(files: Record<string, string>, variables = {}) {
  const root = tempFolder(
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [
        name.startsWith('~/') ? name.replace('~', 'home') : path.join('repo/app', name),
        text,
      ]),
    ),
  );
  const home = path.join(root, 'home');
  const { projects, packages } = await inventoryOfPaths([path.join(root, 'repo/app')]);
  assert.ok(packages.length > 1);
  const settings = {
    HOME: home,
    USERPROFILE: home,
    XDG_CONFIG_HOME: '',
    GOENV: '',
    GOPRIVATE: '',
    GONOSUMDB: '',
    ...variables,
  };
  const before = { ...process.env };
  Object.assign(process.env, settings);
  try {
    const { names } = await findPrivateNames(listRegistryUsers(projects));
    return [...new Set(packages.filter(privateMatcher(names)).map(({ name }) => name))].sort().join(' ');
  } finally {
    Object.keys(settings).forEach((name) =>
      name in before ? (process.env[name] = before[name]) : delete process.env[name],
    );
  }
}

const NPM = {
  'package.json': '{"dependencies": {"@acme/ui": "1.0.0", "@types/ms": "1.0.0", "ms": "1.0.0"}}',
};
const npmLock = (hosts: Record<string, string>) => ({
  'package-lock.json': JSON.stringify({
    lockfileVersion: 3,
    packages: Object.fromEntries(
      Object.entries(hosts).map(([name, host]) => [
        `node_modules/${name}`,
        { version: '1.0.0', resolved: `${host}/${name}/-/a-1.0.0.tgz` },
      ]),
    ),
  }),
});
const pnpmLock = (tarballs: Record<string, string>) => ({
  'pnpm-lock.yaml': `lockfileVersion: '9.0'\npackages:\n${Object.entries(tarballs)
    .map(
      ([name, host]) =>
        `  '${name}@1.0.0':\n    resolution: {integrity: a${host && `, tarball: '${host}/${name}/-/a.tgz'`}}\n`,
    )
    .join('')}`,
});
const tomlLock = (sources: Record<string, string>) =>
  Object.entries(sources)
    .map(([name, source]) => `[[package]]\nname = "${name}"\nversion = "1.0.0"\n${source}\n`)
    .join('');
const uvLock = (hosts: Record<string, string>) => ({
  'uv.lock': tomlLock(
    Object.fromEntries(
      Object.entries(hosts).map(([name, host]) => [name, `source = { registry = "${host}/simple" }`]),
    ),
  ),
});
const poetrySource = (host: string) => `[package.source]\ntype = "legacy"\nurl = "${host}/simple"`;
const PYPROJECT = '[project]\nname = "app"\ndependencies = ["Acme_Core==1.0", "click==1.0"]\n';
const GO = {
  'go.mod':
    'module app\ngo 1.22\nrequire (\n git.acme.example/team/lib/v2 v2.0.0\n git.acme.example/teammate v1.0.0\n golang.org/x/net v0.1.0\n)\n',
};
const CSPROJ = {
  'app.csproj': `<Project><ItemGroup>${['Acme.Core', 'Acme.Open.Json', 'Serilog'].map((name) => `<PackageReference Include="${name}" Version="1.0.0" />`).join('')}</ItemGroup></Project>`,
};
const nugetConfig = (mapping: Record<string, string[]>) =>
  `<configuration><packageSources><add key="nuget" value="${publicUrl('nuget')}" /><add key="acme" value="${OWN}" /></packageSources><packageSourceMapping>${Object.entries(
    mapping,
  )
    .map(
      ([key, patterns]) =>
        `<packageSource key="${key}">${patterns.map((each) => `<package pattern="${each}" />`).join('')}</packageSource>`,
    )
    .join('')}</packageSourceMapping></configuration>`;
const composer = (repositories, own: object, other: object) => ({
  'composer.json': JSON.stringify({ repositories, require: { 'acme/core': '^1', 'psr/log': '^1' } }),
  'composer.lock': JSON.stringify({
    packages: [
      { name: 'acme/core', version: '1.0.0', ...own },
      { name: 'psr/log', version: '1.0.0', ...other },
    ],
  }),
});
const gemSection = (host: string, ...gems: string[]) =>
  `GEM\n  remote: ${host}/\n  specs:\n${gems.map((gem) => `    ${gem} (1.0.0)\n`).join('')}\n`;

const CASES: Record<string, [files: Record<string, string>, expected: string, variables?: object]> = {
  "the user's .npmrc": [{ ...NPM, '~/.npmrc': `; note\r\n@acme:registry = "${OWN}"\r\n` }, '@acme/ui'],
  'an .npmrc above the workspace': [{ ...NPM, '../../.npmrc': '@acme:registry=${REGISTRY}' }, '@acme/ui'],
  "npm's variables": [NPM, '@acme/ui', { 'npm_config_@acme:registry': OWN }],
  'a commented scope, and a mirror': [
    { ...NPM, '.npmrc': `# @acme:registry=${OWN}\nregistry=${MIRROR}` },
    '',
  ],
  'a scope that a nearer file sends to the public registry': [
    { ...NPM, '.npmrc': `@types:registry=${publicUrl('npmjs')}`, '~/.npmrc': `@types:registry=${OWN}` },
    '',
  ],
  "Yarn 1's .yarnrc": [{ ...NPM, '.yarnrc': `"@acme:registry" "${OWN}"` }, '@acme/ui'],
  'a .yarnrc.yml in a parent folder': [
    {
      ...NPM,
      '../.yarnrc.yml': `npmScopes:\n  acme: {npmRegistryServer: "${OWN}"}\n  types: {npmAuthToken: a}`,
    },
    '@acme/ui',
  ],
  'a .yarnrc.yml that cannot be read': [{ ...NPM, '.yarnrc.yml': 'npmScopes: [' }, '@acme/ui @types/ms'],
  "pnpm's registries": [
    { ...NPM, 'pnpm-workspace.yaml': `registries:\n  default: ${MIRROR}\n  '@acme': ${OWN}` },
    '@acme/ui',
  ],
  "Bun's scopes": [{ ...NPM, 'bunfig.toml': `[install.scopes]\nacme = { url = "${OWN}" }` }, '@acme/ui'],
  'a policy file above the project': [{ ...NPM, '.cve-lens.json': '{"private": ["@acme"]}' }, '@acme/ui'],
  "a scope's own host in package-lock.json": [
    npmLock({ '@acme/ui': OWN, '@types/ms': MIRROR, ms: MIRROR }),
    '@acme/ui',
  ],
  "a scope's own path on the mirror's host": [
    npmLock({ '@acme/ui': `${MIRROR}/own`, ms: `${MIRROR}/all` }),
    '@acme/ui',
  ],
  'a lockfile from two mirrors': [npmLock({ '@types/ms': OWN, qs: OWN, ms: MIRROR }), ''],
  'only scoped packages, from a mirror': [npmLock({ '@types/ms': MIRROR, '@babel/core': MIRROR }), ''],
  "a scope's tarballs in pnpm-lock.yaml": [pnpmLock({ '@acme/ui': OWN, ms: '' }), '@acme/ui'],
  "a mirror's tarballs in pnpm-lock.yaml": [
    pnpmLock({ '@types/ms': MIRROR, '@babel/core': MIRROR, ms: '' }),
    '',
  ],
  "a scope's own host in yarn.lock": [
    {
      'yarn.lock': `"@acme/ui@1":\n  version "1.0.0"\n  resolved "${OWN}/@acme%2fui/-/a.tgz"\n\nms@1:\n  version "1.0.0"\n  resolved "${MIRROR}/ms/-/a.tgz"\n`,
    },
    '@acme/ui',
  ],

  "the sources of a uv workspace's root": [
    {
      'pyproject.toml': PYPROJECT,
      '../pyproject.toml': '[tool.uv.sources]\nacme-core = [{ index = "acme", marker = "a" }]',
    },
    'Acme_Core',
  ],
  'a second index in uv.lock': [uvLock({ core: OWN, click: MIRROR, idna: MIRROR }), 'core'],
  "the user's default index, with fewer packages": [
    {
      ...uvLock({ core: OWN, util: OWN, click: MIRROR }),
      '~/.config/uv/uv.toml': `[[index]]\nurl = "${MIRROR}/simple/"\ndefault = true`,
    },
    'core util',
  ],
  'an explicit index with as many packages as the mirror': [
    {
      ...uvLock({ core: OWN, click: MIRROR }),
      'uv.toml': `[[index]]\nurl = "${OWN}/simple"\nexplicit = true`,
    },
    'core',
  ],
  'only packages from beside the default index': [
    {
      ...uvLock({ core: OWN, util: OWN }),
      'uv.toml': `[[index]]\nurl = "${OWN}/simple"\n[[index]]\nurl = "${MIRROR}/simple"\ndefault = true`,
    },
    'core util',
  ],
  "a Pipfile's first source, before PyPI": [
    {
      Pipfile: `[[source]]\nname = "acme"\nurl = "${OWN}"\n[[source]]\nname = "pypi"\nurl = "${publicUrl('pypi')}"\n[packages]\ncore = { version = "==1.0", index = "acme" }\nclick = { version = "==1.0", index = "pypi" }`,
    },
    'core',
  ],
  'a second source with most packages in Pipfile.lock': [
    {
      'Pipfile.lock': JSON.stringify({
        _meta: {
          sources: [
            { name: 'main', url: MIRROR },
            { name: 'acme', url: OWN },
          ],
        },
        default: { click: {}, core: { index: 'acme' }, util: { index: 'acme' } },
      }),
    },
    'core util',
  ],
  'one index in uv.lock': [uvLock({ core: MIRROR, click: MIRROR }), ''],
  'a source in poetry.lock': [
    { 'poetry.lock': tomlLock({ core: poetrySource(OWN), util: poetrySource(OWN), click: '' }) },
    'core util',
  ],
  "Poetry's primary mirror": [
    { 'poetry.lock': tomlLock({ core: poetrySource(MIRROR), click: poetrySource(MIRROR) }) },
    '',
  ],
  'a source in a Poetry group': [
    {
      'pyproject.toml':
        '[tool.poetry.group.dev.dependencies]\ncore = { version = "1.0", source = "acme" }\nclick = { version = "1.0", source = "PyPI" }',
    },
    'core',
  ],
  "PDM's include_packages": [
    {
      'pyproject.toml': `${PYPROJECT}[[tool.pdm.source]]\nname = "acme"\nurl = "${OWN}"\ninclude_packages = ["acme-*"]`,
    },
    'Acme_Core',
  ],
  "a Pipfile's second source": [
    {
      Pipfile: `[[source]]\nname = "main"\nurl = "${MIRROR}"\n[[source]]\nname = "acme"\nurl = "${OWN}"\n[packages]\ncore = { version = "==1.0", index = "acme" }\nclick = { version = "==1.0", index = "main" }`,
    },
    'core',
  ],

  GOPRIVATE: [GO, 'git.acme.example/team/lib/v2', { GOPRIVATE: 'other.example,*.acme.example/team' }],
  'what go env -w wrote': [
    { ...GO, '~/.config/go/env': 'GONOSUMDB=*\nGOPRIVATE=git.acme.example\n' },
    'git.acme.example/team/lib/v2 git.acme.example/teammate',
  ],

  'a renamed crate of a target': [
    {
      'Cargo.toml':
        '[target.a.dev-dependencies]\nb = { package = "core", version = "=1.0.0", registry = "acme" }\nitoa = { version = "=1.0.0", registry = "crates-io" }',
    },
    'core',
  ],
  'a registry in Cargo.lock': [
    {
      'Cargo.lock': tomlLock({
        core: `source = "registry+${OWN}/index"`,
        itoa: `source = "sparse+${publicUrl('index.crates', 'io')}"`,
      }),
    },
    'core',
  ],

  'the longest NuGet pattern, in a parent folder': [
    { ...CSPROJ, '../nuget.CONFIG': nugetConfig({ nuget: ['*', 'Acme.Open.*'], acme: ['acme.*'] }) },
    'Acme.Core',
  ],
  "the user's NuGet.Config": [
    { ...CSPROJ, '~/.nuget/NuGet/NuGet.Config': nugetConfig({ nuget: ['*'], acme: ['Acme.Core'] }) },
    'Acme.Core',
  ],
  'a NuGet feed for all but the named packages': [
    { ...CSPROJ, 'NuGet.Config': nugetConfig({ nuget: ['Serilog'], acme: ['*'] }) },
    'Acme.Core Acme.Open.Json',
  ],
  'a NuGet mirror': [{ ...CSPROJ, 'NuGet.Config': nugetConfig({ acme: ['*'] }) }, ''],

  'a Composer repository that takes any name': [
    composer(
      { acme: { type: 'composer', url: OWN } },
      { dist: { url: `${OWN}/a.zip` } },
      { dist: { url: `${MIRROR}/a.zip` } },
    ),
    'acme/core',
  ],
  'a Composer git repository': [
    composer(
      [{ type: 'vcs', url: 'git@git.acme.example:team/core.git' }],
      { source: { url: 'https://git.acme.example/team/core.git' } },
      {},
    ),
    'acme/core',
  ],
  'a repository that only composer.lock shows': [
    composer([], { 'notification-url': `${OWN}/n` }, { 'notification-url': publicUrl('packagist') }),
    'acme/core',
  ],
  "a mirror under Packagist's name, before a private repository": [
    composer(
      { packagist: { type: 'composer', url: MIRROR }, acme: { type: 'composer', url: OWN } },
      { dist: { url: `${OWN}/a.zip` } },
      { dist: { url: `${MIRROR}/a.zip` } },
    ),
    'acme/core',
  ],
  'a Composer git repository, and no lockfile to tell its package': [
    {
      'composer.json': JSON.stringify({
        repositories: [{ type: 'vcs', url: `${OWN}/core.git` }],
        require: { 'acme/core': '1.0.0', 'psr/log': '1.0.0' },
      }),
    },
    'acme/core psr/log',
  ],
  'a Composer repository whose packages are on a git host': [
    {
      'composer.json': JSON.stringify({ repositories: [{ type: 'composer', url: OWN }] }),
      'composer.lock': JSON.stringify({
        packages: [
          { name: 'acme/core', version: '1.0', source: { url: 'git@git.acme.example:team/core.git' } },
          ...['psr/log', 'psr/cache'].map((name) => ({
            name,
            version: '1.0',
            dist: { url: `${MIRROR}/${name}.zip` },
          })),
        ],
      }),
    },
    'acme/core',
  ],
  'a mirror of Packagist': [
    composer(
      [{ type: 'composer', url: MIRROR }, { packagist: false }],
      { 'notification-url': `${MIRROR}/n` },
      { 'notification-url': `${MIRROR}/n` },
    ),
    '',
  ],

  "a gem's source option": [
    {
      Gemfile: `source "${MIRROR}"\ngem "rake", "1.0"\ngem "core", "1.0", :source => "${OWN}"\nsource(ENV["GEMS"]) do\n  group :test do\n    gem "util", "1.0"\n  end\nend`,
    },
    'core util',
  ],
  'what a private gem brings': [
    {
      Gemfile: `source "${MIRROR}"\ngem "rake"\nsource "${OWN}" do\n  gem "core"\nend`,
      'Gemfile.lock': `${gemSection(OWN, 'core', 'util')}${gemSection(MIRROR, 'rake')}DEPENDENCIES\n  core!\n  rake\n`,
    },
    'core util',
  ],
  'a source block in an included file': [
    {
      Gemfile: `source "${MIRROR}"\ngem "rake"\neval_gemfile "own.rb"`,
      'own.rb': `source "${OWN}" do\n  gem "core"\nend`,
    },
    'core',
  ],
  'the one section of an old Bundler lockfile': [
    {
      'Gemfile.lock': `GEM\n  remote: ${MIRROR}\n  remote: ${OWN}\n  specs:\n    core (1.0)\n      rack\n      util\n    rack (1.0)\n    util (1.0)\n    web (1.0)\n      rack\n\nDEPENDENCIES\n  core!\n  web\n`,
    },
    'core util',
  ],
  'a mirror of the gems': [
    { 'Gemfile.lock': `${gemSection(MIRROR, 'rake', 'rack')}DEPENDENCIES\n  rake\n` },
    '',
  ],
};

describe('the names that a project takes from a private registry', () => {
  for (const [what, [files, expected, variables]] of Object.entries(CASES)) {
    it(`are ${expected || 'none'} with ${what}`, async () =>
      assert.equal(await privateIn(files, variables), expected));
  }
});
