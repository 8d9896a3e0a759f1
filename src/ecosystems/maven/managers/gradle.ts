import path from 'node:path';
import type { Obstacle } from '../../../model/fixPlan';
import { asksForEnough, isAllowedBy, relativePath, toPin } from '../../managers';
import type { PackageManager, Upgrade } from '../../packageManager';
import { isCoordinates } from '../gradle/library';
import { JVM_RULES, programOrWrapper } from './jvm';
import { GRADLE_TRIAL, resolveWithGradle } from './gradleTool';
import { readVersionRules } from './gradleVersionRules';

const METADATA = 'verification-metadata.xml';

export const gradle: PackageManager = {
  name: 'Gradle',
  handles: () => true,
  resolve: resolveWithGradle,
  trial: GRADLE_TRIAL,
  ...JVM_RULES,
  install(upgrade, folder) {
    const { format, role, subfolder } = upgrade.source.kind;
    const isBelow = subfolder !== undefined || format === 'libs.versions.toml';
    const project = path.resolve(path.dirname(upgrade.source.file), isBelow ? '..' : '.');
    const place = project === folder ? [] : ['--project-dir', relativePath(folder, project)];
    const task = role === 'lockfile' ? (upgrade.source.kind.install ?? '').split(' ').slice(1) : ['build'];
    return {
      words: [programOrWrapper(upgrade, folder, 'gradle', 'gradlew'), ...place, ...task],
      packages: [],
    };
  },
  override({ source, entries, members, name, to }) {
    const scripts = source.kind.role === 'manifest' ? [source] : members;
    // Only a Java or Android project has the configuration that the constraint goes into.
    const file = scripts.find(
      ({ file, text }) =>
        /^build\.gradle/i.test(path.basename(file)) && /\b(?:implementation|api)\b/.test(text),
    )?.file;
    // A lockfile's line lists its configurations. Those of processors and tools don't extend `implementation`.
    const configurations = entries.flatMap(
      ({ span }) => /^[^\n=]*=(.*)/.exec(source.text.slice(span.end))?.[1]?.split(',') ?? [],
    );
    const isOutside =
      source.kind.format === 'gradle.lockfile' &&
      configurations.some((each) => !/(?:compile|runtime)classpath/i.test(each));
    // A constraint can't raise what an enforced platform sets.
    const isEnforced = scripts.some(({ text }) => text.includes('enforcedPlatform'));
    // Groovy and Kotlin both read these forms, and a script may have any number of such lines.
    const line =
      isOutside || isEnforced
        ? `configurations.configureEach { resolutionStrategy.force("${name}:${to}") }`
        : `dependencies.constraints.add("implementation", "${name}:${to}")`;
    return file && isCoordinates(name) && source.kind.format !== 'buildscript-gradle.lockfile'
      ? { edits: [{ kind: 'line', file, line }] }
      : undefined;
  },
  isEditable: (_, { isApart }) => !isApart,
  findConstraints: (upgrade) => readVersionRules(upgrade).filter(({ part }) => part !== 'reject'),
  findObstacle,
  sharedFormats: ['libs.versions.toml'],
  // The metadata keeps every version that the build has ever used, and one constraint covers them all.
  stepKeys: ({ source, members }, name, version) =>
    members.flatMap(({ file }) => [
      [file, name, version].join('\n'),
      ...(source.kind.format === METADATA ? [[file, name].join('\n')] : []),
    ]),
};

function findObstacle(upgrade: Upgrade): Obstacle | undefined {
  const { source, declarations, name, to: fix } = upgrade;
  const pins = declarations.flatMap((each) => toPin(each) ?? []);
  const isListed = upgrade.findCopies(name).some(({ version }) => pins[0]?.requirement.value === version);
  if (source.kind.format === METADATA && isListed && pins.every((pin) => asksForEnough(upgrade, pin))) {
    return { code: 'no-longer-used' };
  }
  const rejected = readVersionRules(upgrade).find(
    ({ part, requirement }) => part === 'reject' && isAllowedBy(gradle, requirement.value, upgrade),
  );
  // The short form, `[1.0,2.0[!!1.5`, has no place of its own for the range.
  const strict = declarations
    .map(
      ({ manifest, dependency }) =>
        /^[^\s"']*:([[\](][^"'!]*)!!/.exec(manifest.text.slice(dependency.span.start))?.[1],
    )
    .find((range) => range !== undefined && !isAllowedBy(gradle, range, upgrade));
  const range = rejected?.requirement.value ?? strict;
  return range === undefined ? undefined : { code: 'strict-range', range, fix };
}
