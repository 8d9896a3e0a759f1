import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LensError } from '../../../src/base/errors';
import { loadReaders, readDependencies } from '../../../src/ecosystems/readers';
import { inventoryOf, savedAs } from '../../support/inventoryOf';

const GROOVY = `apply from: "$rootDir/gradle/extra.gradle"
def pattern = ~/it's/
def local = '1.1'
dependencies {
  implementation 'a:plain:1.0', "a:local:$local"
  // implementation 'a:line-comment:1'
  /* implementation 'a:block-comment:1' */
  api group: 'a', name: 'map',
      version: rootProject.ext.shared
  implementation("a:property:\${fromProperties}") { exclude group: 'a', module: 'excluded' }
  implementation platform('a:bom:' + versions.bom)
  implementation 'a:managed'
  implementation deps.web.client
  runtimeOnly 'a:native:1.2:linux@jar'
  testImplementation 'a:dynamic:1.+'
  if (isCi) androidTestImplementation "a:conditional:\${property('fromProperties')}"
  implementation project(':core'), fileTree(dir: 'libs', include: ['*.jar'])
  implementation('a:strict') { version { strictly '1.3' } }
  implementation pick('x')
  local = '1.4'
  compileOnly([ "a:listed:$local", "a:unknown:$nowhere" ])
  constraints { implementation 'a:constraint:1' }
}
dependencyManagement { dependencies { dependency 'a:rule:1' } }
`;

const KOTLIN = `val fromProperties: String by project
val own by extra("1.5")
dependencies {
  implementation("a:property:$fromProperties.RELEASE")
  implementation(group = "a", name = "named", version = own)
  "testFixturesApi"("a", "positional", "1.6")
  add("kapt", Libs.Web.client)
  implementation(libs.web.core)
  testImplementation(libs.bundles.rich)
  implementation("a:catalog-version:\${libs.versions.web.get()}")
  implementation(kotlin("reflect", "1.9.0"))
  implementation(projects.core)
  addLogging()
}
kotlin { sourceSets { val commonTest by getting { dependencies { implementation("a:common:1.7") } } } }
`;

const CATALOG = `[versions]
web = "4.0"
ranged = { strictly = "[1,2)", prefer = "1.5" }
[libraries]
web-core = { module = "c:web", version.ref = "web" }
short = "c:short:4.1"
parts = { group = "c", name = "parts", version = { require = "4.2" } }
ranged = { module = "c:ranged", version = { ref = "ranged" } }
open.module = "c:open"
[bundles]
rich = ["parts", "ranged"]
[plugins]
tool = { id = "c.tool", version = "1" }
`;

const BUILD = {
  'settings.gradle': "include 'app', 'lib'\n",
  'gradle.properties': '# versions\nfromProperties = 2.0\n',
  'build.gradle': `buildscript {
  ext { shared = '2.1' }
  dependencies { classpath "a:plugin:$shared" }
}
ext.versions = [:]
versions += [bom: '2.2']
def web = [client: "a:client:$versions.bom"]
ext.deps = [web: web]
apply from: 'gradle/quality.gradle'
`,
  'gradle/quality.gradle': 'dependencies { checkstyle "a:style:$shared" }\n',
  'gradle/extra.gradle': "dependencies { implementation 'a:applied:2.3' }\n",
  'gradle/libs.versions.toml': CATALOG,
  'buildSrc/src/main/kotlin/shop/Libs.kt':
    'object Libs {\n  object Web {\n    private const val version = "3.0"\n    const val client = "a:client:$version"\n  }\n  object Other { const val version = "9" }\n}\n',
  'app/build.gradle': GROOVY,
  'lib/build.gradle.kts': KOTLIN,
};

describe('Gradle builds', () => {
  before(() => loadReaders(['build.gradle']));

  let build;
  before(async () => (build = await inventoryOf(BUILD)));

  it('list the dependencies of a Groovy script, and leave none out that is unresolved', () => {
    assert.deepEqual(build.rows('app/build.gradle'), [
      '1 a:applied 2.3',
      '5 a:plain 1.0',
      '5 a:local 1.1',
      '8 a:map 2.1',
      '10 a:property 2.0',
      '11 a:bom 2.2',
      '12 a:managed ?',
      '13 a:client 2.2',
      '14 a:native 1.2',
      '15 a:dynamic ? dev',
      '16 a:conditional 2.0 dev',
      '18 a:strict 1.3',
      '19 pick(x) ?',
      '21 a:listed 1.4',
      '21 a:unknown ?',
    ]);
    assert.deepEqual(build.rows('build.gradle'), ['3 a:plugin 2.1 dev', '9 a:style 2.1 dev']);
    assert.equal(build.statusOf('gradle/quality.gradle'), undefined);
  });

  it('list those of a Kotlin script', () => {
    assert.deepEqual(build.rows('lib/build.gradle.kts'), [
      '4 a:property 2.0.RELEASE',
      '5 a:named 1.5',
      '6 a:positional 1.6 dev',
      '7 a:client 3.0 dev',
      '8 c:web 4.0',
      '9 c:parts 4.2 dev',
      '9 c:ranged 1.5 dev',
      '10 a:catalog-version 4.0',
      '11 org.jetbrains.kotlin:kotlin-reflect 1.9.0',
      '13 addLogging() ?',
      '15 a:common 1.7 dev',
    ]);
  });

  it('take a missing version from a constraint, also from one for all subprojects', async () => {
    const { rows } = await inventoryOf({
      'settings.gradle': '',
      'build.gradle': `ext.made = dependencies.create('a:made:4') { transitive = false }
subprojects { dependencyManagement { dependencies { dependency 'a:shared:1' } } }
dependencies { constraints { api 'a:root-only:1' } }`,
      'app/build.gradle': `dependencies {
  api 'a:shared', 'a:own', 'a:root-only', 'a:stated:3', made
  constraints { api 'a:own:2', 'a:stated:1' }
}`,
    });
    assert.deepEqual(rows('app/build.gradle'), [
      '2 a:shared 1',
      '2 a:own 2',
      '2 a:root-only ?',
      '2 a:stated 3',
      '2 a:made 4',
    ]);
  });

  it('use a forced version, and a constraint above the declared version', async () => {
    const { rows, declarationOf } = await inventoryOf({
      'settings.gradle': '',
      'build.gradle': `allprojects { configurations.all { resolutionStrategy.force 'a:down:1', 'a:unused:1' } }
configurations.all { resolutionStrategy { forcedModules = ['a:kept:8'] } }
dependencies { api 'a:kept:2' }`,
      'app/build.gradle.kts': `dependencies {
  api("a:down:2", "a:up:2", "a:kept:2", "a:strict:2", "a:computed:2")
  constraints { api("a:strict") { version { strictly("4") } } }
}
configurations { configureEach { resolutionStrategy { force("a:up:3", "a:computed:$unknown") } } }
configurations.testRuntimeClasspath { resolutionStrategy.force("a:kept:9") }
buildscript { configurations.all { resolutionStrategy.force("a:kept:9") } }`,
    });
    assert.deepEqual(rows('build.gradle'), ['3 a:kept 8']);
    assert.deepEqual(rows('app/build.gradle.kts'), [
      '2 a:down 1',
      '2 a:up 3',
      '2 a:kept 2',
      '2 a:strict 4',
      '2 a:computed ?',
    ]);
    assert.match(declarationOf('app/build.gradle.kts', 'a:down') ?? '', /^build.gradle: .*force 'a:down:1$/);
  });

  it('apply a plain eachDependency rule, and claim no version that another rule may change', async () => {
    const { rows, declarationOf } = await inventoryOf({
      'settings.gradle': '',
      'build.gradle': `ext.safe = '3'
subprojects { project.configurations.all { resolutionStrategy.eachDependency { details ->
  if (details.requested.group == 'log') { details.useVersion safe; details.because 'a fix' }
  if (details.requested.group == 'a' && details.requested.name == 'one') details.useVersion('4')
  if (details.requested.group == 'old' && details.requested.version < '2') { details.useVersion '2' }
  if (details.requested.name.startsWith('net-')) { details.useTarget 'b:other:1' }
} } }`,
      'app/build.gradle.kts': `dependencies { api("log:core:1", "log.x:core:1", "a:one:1", "a:two:1", "old:x:1", "a:net-io:1", "a:swapped:1") }
configurations.all { resolutionStrategy { dependencySubstitution {
  substitute(module("a:swapped")).using(module("a:swapped:2"))
} } }
configurations.named("lint") { resolutionStrategy.eachDependency { if (requested.group == "a") useVersion("9") } }`,
    });
    assert.equal(
      rows('app/build.gradle.kts')
        .map((row) => row.slice(2))
        .join(', '),
      'log:core 3, log.x:core 1, a:one 4, a:two 1, old:x ?, a:net-io ?, a:swapped ?',
    );
    assert.equal(declarationOf('app/build.gradle.kts', 'log:core'), "build.gradle: ext.safe = '3");
  });

  it('follow a variable that holds a dependency, unless a condition changes it', async () => {
    const { rows } = await inventoryOf({
      'gradle/libs.versions.toml': CATALOG,
      'build.gradle': `def bom = platform(libs.short)
def map = [group: 'a', name: 'map', version: '1']
if (legacy) { ext.db = '1' } else { ext.db = '2' }
if (!hasProperty('once')) ext.once = '3'
dependencies { api bom, map, "a:db:$db", "a:once:$once" }`,
    });
    assert.deepEqual(rows('build.gradle'), ['5 c:short 4.1', '5 a:map 1', '5 a:db ?', '5 a:once 3']);
  });

  it('use the catalogs that the settings declare', async () => {
    const { rows } = await inventoryOf({
      'settings.gradle': `dependencyResolutionManagement { versionCatalogs {
  create("testLibs") { from(files("config/tests.toml")) }
  tools {
    version('io', '2')
    library('io-core', 'a', 'io').versionRef('io')
    library('text', 'a:text:3')
    bundle('all', ['io-core', 'text'])
  }
} }`,
      'config/tests.toml': CATALOG,
      'app/build.gradle': 'dependencies { api testLibs.web.core, tools.bundles.all }',
    });
    assert.deepEqual(rows('app/build.gradle'), ['1 c:web 4.0', '1 a:io 2', '1 a:text 3']);
  });

  it('list what the classes of convention plugins add', async () => {
    const { rows } = await inventoryOf({
      'gradle/libs.versions.toml': CATALOG,
      'build-logic/build.gradle.kts': 'plugins {\n  `kotlin-dsl`\n}',
      'build-logic/src/main/kotlin/Convention.kt': `class Convention : Plugin<Project> {
  override fun apply(target: Project) {
    target.dependencies { "api"(libs.findLibrary("web.core").get()); add("testApi", Libs.mock); more(libs) }
  }
}
fun DependencyHandler.logging() { add("api", "a:log:1") }`,
      'build-logic/src/main/kotlin/Libs.kt': 'object Libs { const val mock = "a:mock:2" }',
    });
    assert.deepEqual(rows('build-logic/build.gradle.kts'), ['2 c:web 4.0', '2 a:mock 2 dev', '2 a:log 1']);
  });

  it("take what is declared for other projects from those projects' lockfiles", async () => {
    const files = {
      'settings.gradle': '',
      'build.gradle':
        "buildscript { dependencies { classpath 'a:plugin:1' } }\nsubprojects { dependencies { api 'a:raised:1' } }",
      'buildSrc/src/main/groovy/shop.gradle': "dependencies { api 'a:plugin:2' }",
      'gradle/libs.versions.toml': '[libraries]\nopen.module = "a:raised"',
      'app/gradle.lockfile': 'a:raised:2=runtimeClasspath\na:plugin:2=runtimeClasspath',
    };
    const partly = await inventoryOf(files);
    assert.deepEqual(
      [partly.rows('build.gradle'), partly.codes('build.gradle')],
      [['1 a:plugin 1 dev'], ['lockfile-missing']],
    );
    assert.deepEqual(partly.rows('gradle/libs.versions.toml'), []);
    assert.deepEqual(partly.rows('buildSrc/src/main/groovy/shop.gradle'), ['1 a:plugin 2']);
    const locked = await inventoryOf({ ...files, 'buildscript-gradle.lockfile': 'a:plugin:1=classpath' });
    assert.deepEqual(locked.problems, []);
  });

  it('list the libraries of a version catalog', () => {
    assert.deepEqual(build.rows('gradle/libs.versions.toml'), [
      '5 c:web 4.0',
      '6 c:short 4.1',
      '7 c:parts 4.2',
      '8 c:ranged 1.5',
      '9 c:open ?',
    ]);
  });

  it('tell where a version is declared', () => {
    const inApp = (name) => build.declarationOf('app/build.gradle', name);
    assert.equal(inApp('a:native'), "app/build.gradle: runtimeOnly 'a:native:1.2");
    assert.equal(inApp('a:property'), 'gradle.properties: fromProperties = 2.0');
    assert.equal(inApp('a:bom'), "build.gradle: versions += [bom: '2.2");
    assert.equal(inApp('a:client'), inApp('a:bom'));
    assert.equal(
      build.declarationOf('lib/build.gradle.kts', 'c:web'),
      'gradle/libs.versions.toml: web = "4.0',
    );
    assert.equal(build.declarationOf('lib/build.gradle.kts', 'a:property'), undefined);
  });

  it('give the same result however the files are saved', async () => {
    for (const encoding of ['utf8', 'utf16le'] as const) {
      const saved = await inventoryOf(savedAs(encoding, BUILD));
      Object.keys(BUILD).forEach((file) => assert.deepEqual(saved.rows(file), build.rows(file)));
    }
  });

  it('say that transitive dependencies are unchecked without a lockfile', () => {
    assert.equal(build.statusOf('build.gradle'), 'incomplete');
    assert.match(build.messages('build.gradle'), /transitive dependencies were not checked.*--write-locks/);
  });

  it('take the versions from a lockfile', async () => {
    const locked = await inventoryOf({
      'build.gradle': "dependencies {\n implementation 'a:web'\n implementation pick('x')\n}",
      'gradle.lockfile': 'a:web:2=runtimeClasspath,testRuntimeClasspath\na:mock:1=testRuntimeClasspath\n',
      'buildscript-gradle.lockfile': 'a:plugin:3=classpath\nempty=\n',
    });
    assert.deepEqual(
      locked.packages.map(({ name, version, direct, dev }) => [name, version, direct, dev]),
      [
        ['a:web', '2', true, false],
        ['a:mock', '1', null, true],
        ['a:plugin', '3', null, true],
      ],
    );
    assert.deepEqual(locked.problems, []);
  });

  it('take them from the verification metadata, for every project', async () => {
    const locked = await inventoryOf({
      'app/build.gradle': "dependencies { implementation 'a:web' }",
      'gradle/verification-metadata.xml': `<verification-metadata><components>
<component group="a" name="web" version="2"/>\n<component version='9+1' name='log' group='a'/></components></verification-metadata>`,
    });
    assert.deepEqual(locked.rows('gradle/verification-metadata.xml'), ['2 a:web 2', '3 a:log 9+1']);
    assert.deepEqual([locked.rows('app/build.gradle'), locked.problems], [[], []]);
  });

  it("keep a lockfile's good lines, and report the others", async () => {
    const result = await inventoryOf({ 'gradle.lockfile': 'a:web:2=compileClasspath\n???\n' });
    assert.deepEqual(
      [result.rows('gradle.lockfile'), result.statusOf('gradle.lockfile')],
      [['1 a:web 2'], 'incomplete'],
    );
  });

  it('report an applied script that forms a cycle, or is outside the workspace', async () => {
    const result = await inventoryOf({
      'build.gradle': "apply from: 'a.gradle'\napply from: '../other.gradle'",
      'a.gradle': "apply from: 'build.gradle'",
    });
    assert.deepEqual(result.codes('build.gradle'), [
      'include-cycle',
      'include-unreadable',
      'lockfile-missing',
    ]);
  });

  it('refuse a merge conflict, deep nesting and too many dependencies', () => {
    const read = (text) => () => readDependencies('build.gradle', text);
    assert.throws(read(`${GROOVY}<<<<<<< HEAD\n`), { kind: 'bad-input' });
    assert.throws(read('{'.repeat(100_000)), { kind: 'limit' });
    assert.throws(read(`all = [${"'a:b:1',".repeat(200)}]\ndependencies {${'api all\n'.repeat(200)}}`), {
      kind: 'limit',
    });
  });

  it('give spans within the text, or a named error, after any damage', () => {
    const text = GROOVY + KOTLIN;
    const insert = fc.string({ unit: fc.constantFrom(...new Set(text)) });
    const property = fc.property(fc.nat(text.length), fc.nat(40), insert, (at, cut, inserted) => {
      const damaged = text.slice(0, at) + inserted + text.slice(at + cut);
      try {
        return readDependencies('build.gradle', damaged).dependencies.every(
          ({ span, requirement }) =>
            span.end <= damaged.length &&
            (!requirement || damaged.slice(requirement.start, requirement.end) === requirement.value),
        );
      } catch (error) {
        return error instanceof LensError;
      }
    });
    fc.assert(property, { seed: 7, numRuns: 200 });
  });
});
