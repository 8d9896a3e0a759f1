import assert from 'node:assert/strict';
import { inventoryOf, savedAs } from '../../support/inventoryOf';

const project = (...lines) => ['<Project Sdk="Microsoft.NET.Sdk">', ...lines, '</Project>'].join('\n');

const SOLUTION = {
  'Directory.Build.props': project(
    '<Import Project="$(MSBuildThisFileDirectory)eng\\Versions.props" />',
    '<ItemGroup><PackageReference Include="Lint" Version="1.0" PrivateAssets="All" /></ItemGroup>',
  ),
  'eng/Versions.props': project(
    '<PropertyGroup>',
    `<WebVersion Condition="'$(WebVersion)' == ''">2.0</WebVersion>`,
    `<WebVersion Condition="'$(Legacy)' == 'true'">0.1</WebVersion>`,
    '</PropertyGroup>',
  ),
  'src/Directory.Build.props': project(
    `<Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))" />`,
  ),
  'Directory.Packages.props': project(
    '<ItemGroup>',
    '<PackageVersion Include="Web" Version="$(webversion)" />',
    '<PackageVersion Include="Json" Version="3.0" />',
    `<PackageVersion Include="Data" Version="6.0" Condition="'$(TargetFramework)' == 'net6.0'" />`,
    `<PackageVersion Include="Data" Version="8.0" Condition="'$(TargetFramework)' != 'net6.0'" />`,
    '</ItemGroup>',
  ),
  'src/App/App.csproj': project(
    '<PropertyGroup><TargetFrameworks>net6.0;net8.0</TargetFrameworks></PropertyGroup>',
    '<ItemGroup>',
    '<PackageReference Include="WEB" />',
    '<PackageReference Include="Json" VersionOverride="3.1" />',
    '<PackageReference Include="Data" />',
    '<PackageReference Include="Child"><Version>[4.0]</Version></PackageReference>',
    '<PackageReference Include="Range" Version="[5.0, 6.0)" />',
    '<PackageReference Include="Floating;Other" Version="5.*" />',
    '<PackageReference Include="Unknown" Version="$(Nowhere)" />',
    `<PackageReference Include="Old" Version="1.0" Condition="'$(TargetFramework)' == 'net48'" />`,
    '<!-- <PackageReference Include="Comment" Version="1.0" /> -->',
    '<PackageReference Update="lint" Version="1.1" />',
    '</ItemGroup>',
  ),
  'legacy/packages.config':
    '<packages>\n<package id="Web" version="1.0" />\n<package id="Lint" version="1.0" developmentDependency="true" />\n</packages>',
};

const APP = project(
  '<ItemGroup><PackageReference Include="web" Version="2.*" /><PackageReference Include="Lint" Version="1.0" PrivateAssets="all" /></ItemGroup>',
);

const GRAPHS = {
  'obj/project.assets.json': {
    targets: {
      'net8.0': {
        'Web/2.1': { type: 'package', dependencies: { json: '3.0' } },
        'Json/3.0': { type: 'package' },
        'Lint/1.0': { type: 'package', dependencies: { Rules: '1.0' } },
        'Rules/1.0': { type: 'package' },
        'Core/1.0.0': { type: 'project' },
      },
    },
    project: { frameworks: { 'net8.0': { dependencies: { Web: {}, Lint: {} } } } },
  },
  'packages.lock.json': {
    dependencies: {
      'net8.0': {
        Web: { type: 'Direct', resolved: '2.1', dependencies: { json: '3.0' } },
        Json: { type: 'CentralTransitive', resolved: '3.0' },
        Lint: { type: 'Direct', resolved: '1.0', dependencies: { Rules: '1.0' } },
        Rules: { type: 'Transitive', resolved: '1.0' },
        core: { type: 'Project' },
      },
    },
  },
};

describe('.NET projects', () => {
  let solution;
  before(async () => (solution = await inventoryOf(SOLUTION)));

  it('list their references for each target framework, with what they import', () => {
    assert.deepEqual(solution.rows('src/App/App.csproj'), [
      '1 Lint 1.1 dev',
      '4 WEB 2.0',
      '5 Json 3.1',
      '6 Data 6.0',
      '6 Data 8.0',
      '7 Child 4.0',
      '8 Range 5.0',
      '9 Floating ?',
      '9 Other ?',
      '10 Unknown ?',
    ]);
    assert.match(
      solution.messages('src/App/App.csproj'),
      /transitive dependencies were not checked.*dotnet restore/,
    );
  });

  it('list what the shared files and packages.config declare', () => {
    assert.deepEqual(solution.rows('Directory.Packages.props'), [
      '3 Web 2.0',
      '4 Json 3.0',
      '5 Data 6.0',
      '6 Data 8.0',
    ]);
    assert.deepEqual(solution.rows('Directory.Build.props'), ['3 Lint 1.0 dev']);
    assert.deepEqual(solution.rows('legacy/packages.config'), ['2 Web 1.0', '3 Lint 1.0 dev']);
  });

  it('tell where a version is declared', () => {
    const inApp = (name) => solution.declarationOf('src/App/App.csproj', name);
    assert.match(inApp('WEB'), /^eng\/Versions.props: <WebVersion .*>2\.0$/);
    assert.equal(inApp('Data'), 'Directory.Packages.props: <PackageVersion Include="Data" Version="6.0');
    assert.equal(inApp('Lint'), 'src/App/App.csproj: <PackageReference Update="lint" Version="1.1');
    assert.equal(
      solution.declarationOf('legacy/packages.config', 'Web'),
      'legacy/packages.config: <package id="Web" version="1.0',
    );
  });

  it('give the same result however the files are saved', async () => {
    for (const encoding of ['utf8', 'utf16le'] as const) {
      const saved = await inventoryOf(savedAs(encoding, SOLUTION));
      Object.keys(SOLUTION).forEach((file) => assert.deepEqual(saved.rows(file), solution.rows(file)));
    }
  });

  for (const [file, graph] of Object.entries(GRAPHS)) {
    it(`take the whole graph from ${file}`, async () => {
      const { packages, problems } = await inventoryOf({ 'App.fsproj': APP, [file]: JSON.stringify(graph) });
      assert.deepEqual(
        packages.map(({ path, version, direct, dev }) => [path.join('>'), version, direct, dev]),
        [
          ['Web', '2.1', true, false],
          ['Web>Json', '3.0', false, false],
          ['Lint', '1.0', true, true],
          ['Lint>Rules', '1.0', false, true],
        ],
      );
      assert.deepEqual(problems, []);
    });
  }

  it('follow the branch of a Choose that applies', async () => {
    const branch = (version) =>
      `<ItemGroup><PackageReference Include="Web" Version="${version}" /></ItemGroup>`;
    const result = await inventoryOf({
      'App.csproj': project(
        '<PropertyGroup><Edition>Pro</Edition></PropertyGroup>',
        `<Choose><When Condition="'$(Edition)' == 'x' Or $(Edition) == pro">${branch(2)}</When><Otherwise>${branch(1)}</Otherwise></Choose>`,
      ),
    });
    assert.deepEqual(result.rows('App.csproj'), ['3 Web 2']);
  });

  it('report an import that forms a cycle, is damaged or is outside the workspace', async () => {
    const imports = (...names) => project(...names.map((name) => `<Import Project="${name}" />`));
    const result = await inventoryOf({
      'App.csproj': imports('a.props', 'b.props', '../c.props', '$(MSBuildToolsPath)/sdk.targets'),
      'a.props': imports('a.props'),
      'b.props': '<Project>',
    });
    assert.deepEqual(result.codes('App.csproj'), [
      'include-cycle',
      'include-unreadable',
      'include-unreadable',
    ]);
  });

  it("list the packages of a built program's deps.json, and skip another tool's", async () => {
    const runtime = 'runtimepack.Core.Runtime/8.0.1';
    const { packages, problems, files } = await inventoryOf({
      'App.deps.json': JSON.stringify({
        targets: {
          net8: {
            'App/1.0.0': { dependencies: { Web: '2.0.0' } },
            'Web/2.0.0': { dependencies: { Json: '3.0.0' } },
          },
        },
        libraries: {
          'App/1.0.0': { type: 'project' },
          'Web/2.0.0': { type: 'package' },
          'Json/3.0.0': { type: 'package' },
          [runtime]: { type: 'runtimepack' },
        },
      }),
      'bundle.deps.json': '["a.js"]',
      'cut.deps.json': '{"runtimeTarget": {}}',
    });
    assert.deepEqual(
      packages.map(({ name, version, path }) => [name, version, path]),
      [
        ['Web', '2.0.0', ['Web']],
        ['Json', '3.0.0', ['Web', 'Json']],
        ['Core.Runtime', '8.0.1', []],
      ],
    );
    assert.deepEqual(
      files.map(({ status }) => status),
      ['read', 'unreadable'],
    );
    assert.equal(problems.length, 1);
  });

  it('follow an import that is built from parts, or written in another letter case', async () => {
    const { rows } = await inventoryOf({
      'src/App.csproj': `<Project>
<PropertyGroup><Root>$([MSBuild]::NormalizeDirectory('$(MSBuildThisFileDirectory)', '..'))</Root></PropertyGroup>
<Import Project="$(Root)Build\\Common.props" /></Project>`,
      'build/common.props':
        '<Project><ItemGroup><PackageReference Include="Web" Version="1.0" /></ItemGroup></Project>',
    });
    assert.deepEqual(rows('src/App.csproj'), ['3 Web 1.0']);
  });

  it('take a floating central version from the projects that were restored', async () => {
    const { packages } = await inventoryOf({
      'Directory.Packages.props':
        '<Project><ItemGroup><PackageVersion Include="web" Version="1.*" /></ItemGroup></Project>',
      'app/obj/project.assets.json': JSON.stringify({ targets: { net8: { 'Web/1.4.0': {} } } }),
    });
    assert.deepEqual(
      packages.map(({ name, version }) => `${name} ${version}`),
      ['Web 1.4.0'],
    );
  });
});
