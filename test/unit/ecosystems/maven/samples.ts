import { type EcosystemSamples } from '../sampleTypes';

export const samples: EcosystemSamples = {
  files: {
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
  },
  versions: ['0.9', '1.0-alpha-1', '1.0-rc1', '1.0-SNAPSHOT', '1.0', '1.0-sp1', '1.2', '1.10'],
  names: { same: [], different: [['org.acme:Web', 'org.acme:web']], invalid: ['web', 'org.acme:web:1.0'] },
  packageUrl: ['org.acme:web', '1.2', 'pkg:maven/org.acme/web@1.2'],
  projects: {
    Gradle: {
      files: {
        'build.gradle': "dependencies { implementation 'org.acme:web:1.0.12' }\n",
        'gradle.lockfile':
          '# This is a Gradle generated file for dependency locking.\n' +
          ['base', 'web', 'zip'].map((name) => `org.acme:${name}:1.0.12=runtimeClasspath\n`).join('') +
          'empty=annotationProcessor\n',
      },
      lockfile: 'gradle.lockfile',
      hasEdges: false,
      hasHashes: false,
    },
  },
};
