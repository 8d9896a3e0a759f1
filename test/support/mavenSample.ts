import {
  bom,
  coordinates,
  dependencies,
  dependency,
  managed,
  modules,
  PACKAGING_POM,
  parent,
  pom,
  properties,
} from './maven';

const needs = (...ids: string[]) => [dependencies(...ids.map((id) => dependency(id)))];
const profile = (id: string, activation: string, content: string) =>
  `<profile><id>${id}</id><activation>${activation}</activation>${content}</profile>`;
const profiles = (...items: string[]) => `<profiles>${items.join('')}</profiles>`;
const BY_DEFAULT = '<activeByDefault>true</activeByDefault>';

/** The local repository that the sample build needs. */
export const ARTIFACTS = {
  'lib:log:1': [],
  'lib:log:2': needs('lib:format:1'),
  'lib:log:3': [],
  'lib:format:1': [],
  'lib:json:1': [],
  'lib:json:2': [],
  'lib:mock:1': needs('lib:bytes:1', 'lib:format:1'),
  'lib:bytes:1': [],
  'lib:http:1': needs('lib:log:1', 'lib:json:1'),
  'lib:mail:1': needs('lib:log:2'),
  'lib:web:1': [
    dependencies(
      dependency('lib:http:1'),
      dependency('lib:mock:1', { scope: 'test' }),
      dependency('lib:bytes:1', { scope: 'provided' }),
      dependency('lib:format:1', { optional: 'true' }),
    ),
  ],
  'lib:ranged:1': needs('lib:log:[2,3)'),
  'lib:ping:1': needs('lib:pong:1'),
  'lib:pong:1': needs('lib:ping:1'),
  'lib:pinning:1': [managed(dependency('lib:log:3'), dependency('lib:http:1')), ...needs('lib:http')],
  'lib:old:1': [
    `<distributionManagement><relocation>${coordinates(':mail')}</relocation></distributionManagement>`,
  ],
  'lib:base:1': [PACKAGING_POM, properties({ log: '1' }), managed(dependency('lib:log:${log}'))],
  'lib:child:1': [parent('lib:base:1'), properties({ log: '3' }), ...needs('lib:log')],
  'lib:starter:1': [PACKAGING_POM, managed(bom('lib:bom:1')), ...needs('lib:log')],
  'lib:old-bom:1': [PACKAGING_POM, managed(dependency('lib:json:1'))],
  'lib:started:1': [
    parent('lib:starter:1'),
    managed(bom('lib:old-bom:1')),
    ...needs('lib:mock:1', 'lib:json'),
  ],
  'lib:inner-bom:1': [PACKAGING_POM, properties({ json: '2' }), managed(dependency('lib:json:${json}'))],
  'lib:bom:1': [
    PACKAGING_POM,
    managed(dependency('lib:log:2'), dependency('lib:web:1'), bom('lib:inner-bom:1')),
  ],
};

/** A module for each of Maven's rules, and what it resolves to: each package's path and version. */
export const CASES = {
  nearest: {
    parts: needs('lib:web:1', 'lib:mail:1'),
    expected: ['web 1', 'web>http 1', 'web>http>json 1', 'mail 1', 'mail>log 2', 'mail>log>format 1'],
  },
  first: {
    parts: needs('lib:http:1', 'lib:mail:1'),
    expected: ['http 1', 'http>log 1', 'http>json 1', 'mail 1'],
  },
  exclusions: {
    parts: [
      dependencies(
        dependency('lib:web:1', { exclusions: ['*:json'] }),
        dependency('lib:mail:1', { exclusions: ['*:*'] }),
      ),
    ],
    expected: ['web 1', 'web>http 1', 'web>http>log 1', 'mail 1'],
  },
  management: {
    parts: [
      managed(
        dependency('lib:log:2', { exclusions: ['lib:format'] }),
        dependency('lib:json:2', { scope: 'test' }),
        dependency('lib:http:9'),
      ),
      ...needs('lib:http:1'),
    ],
    expected: ['http 1', 'http>log 2', 'http>json 2 dev'],
  },
  'foreign-management': {
    parts: needs('lib:pinning:1'),
    expected: ['pinning 1', 'pinning>http 1', 'pinning>http>log 1', 'pinning>http>json 1'],
  },
  imports: {
    parts: [
      properties({ json: '1' }),
      managed(bom('lib:bom:1'), dependency('lib:log:3')),
      ...needs('lib:web'),
    ],
    expected: ['web 1', 'web>http 1', 'web>http>log 3', 'web>http>json 2'],
  },
  scopes: {
    parts: [
      dependencies(
        dependency('lib:mock:1', { scope: 'test' }),
        dependency('lib:mail:1', { scope: 'provided' }),
      ),
    ],
    expected: ['mock 1 dev', 'mock>bytes 1 dev', 'mock>format 1', 'mail 1', 'mail>log 2'],
  },
  types: {
    parts: [
      dependencies(
        dependency('lib:log:3', { classifier: 'linux' }),
        dependency('lib:http:1'),
        dependency('lib:mail:1', { type: 'war' }),
      ),
    ],
    expected: ['log 3', 'http 1', 'http>log 1', 'http>json 1', 'mail 1'],
  },
  ranges: {
    parts: needs('lib:http:1', 'lib:ranged:1', 'lib:json:[1,)'),
    expected: ['http 1', 'ranged 1', 'ranged>log 2', 'ranged>log>format 1', 'json 2'],
  },
  relocation: { parts: needs('lib:old:1'), expected: ['mail 1', 'mail>log 2', 'mail>log>format 1'] },
  cycle: { parts: needs('lib:ping:1'), expected: ['ping 1', 'ping>pong 1'] },
  'published-parent': { parts: needs('lib:child:1'), expected: ['child 1', 'child>log 3'] },
  'child-first': {
    parts: needs('lib:started:1'),
    expected: [
      'started 1',
      'started>mock 1',
      'started>mock>bytes 1',
      'started>mock>format 1',
      'started>json 1',
      'started>log 2',
    ],
  },
  inherited: { parts: needs('lib:json:${json}'), expected: ['json 1'] },
  overridden: {
    parts: [properties({ mail: '1' }), ...needs('lib:mail')],
    expected: ['mail 1', 'mail>log 2', 'mail>log>format 1'],
  },
  sibling: { parts: needs('shop:inherited:${project.version}'), expected: ['inherited>json 1'] },
  'default-profile': {
    parts: [
      ...needs('lib:json:${json}'),
      profiles(
        profile('new', BY_DEFAULT, properties({ json: '2' })),
        profile('off', '', needs('lib:log:1')[0]),
      ),
    ],
    expected: ['json 2'],
  },
  'active-profile': {
    parts: [
      profiles(
        profile('usual', BY_DEFAULT, needs('lib:log:1')[0]),
        profile('on', '<jdk>[9,)</jdk><property><name>!skip</name></property>', needs('lib:log:3')[0]),
      ),
    ],
    expected: ['log 3'],
  },
};

/** The files of a build with the modules of `CASES`, and these others. */
export function sampleBuild(more: Record<string, string[]> = {}) {
  const all = {
    ...Object.fromEntries(Object.entries(CASES).map(([name, { parts }]) => [name, parts])),
    ...more,
  };
  return {
    '.mvn/maven.config': '-Drevision=5\n',
    'pom.xml': pom(
      'shop:root:${revision}',
      PACKAGING_POM,
      modules(...Object.keys(all)),
      properties({ json: '1', mail: '9' }),
      managed(dependency('lib:mail:${mail}')),
    ),
    ...Object.fromEntries(
      Object.entries(all).map(([name, parts]) => [
        `${name}/pom.xml`,
        pom(`:${name}`, parent('shop:root:${revision}'), ...parts),
      ]),
    ),
  };
}
