import path from 'node:path';
import type { Obstacle } from '../../../model/fixPlan';
import { asksForEnough, isAllowedBy, relativePath, toPin } from '../../managers';
import type { Declaration, PackageManager, Pin, Upgrade } from '../../packageManager';
import { isSinglePackagePatch } from '../../versions';
import { isCoordinates } from '../gradle/library';
import { JVM_RULES, programOrWrapper } from './jvm';
import { GRADLE_TRIAL, resolveWithGradle } from './gradleTool';

const METADATA = 'verification-metadata.xml';

/** A part of a rich version with its strings, in a script or a catalog. */
const RICH_PART = /\b(strictly|require|reject)\b[\s=([]*((?:["'][^"'\n]*["'][\s,]*)+)/dg;

export const gradle: PackageManager = {
  name: 'Gradle',
  handles: () => true,
  resolve: resolveWithGradle,
  trial: GRADLE_TRIAL,
  ...JVM_RULES,
  install(upgrade, folder) {
    const { format, role, subfolder } = upgrade.source.content;
    const isBelow = subfolder !== undefined || format === 'libs.versions.toml';
    const project = path.resolve(path.dirname(upgrade.source.file), isBelow ? '..' : '.');
    const place = project === folder ? [] : ['--project-dir', relativePath(folder, project)];
    const task = role === 'lockfile' ? (upgrade.source.content.install ?? '').split(' ').slice(1) : ['build'];
    return {
      words: [programOrWrapper(upgrade, folder, 'gradle', 'gradlew'), ...place, ...task],
      packages: [],
    };
  },
  override({ source, entries, members, name, to }) {
    // Only a Java or Android project has the configuration that the constraint goes into.
    const file = (source.content.role === 'manifest' ? [source] : members).find(
      ({ file, text }) =>
        /^build\.gradle/i.test(path.basename(file)) && /\b(?:implementation|api)\b/.test(text),
    )?.file;
    // A lockfile's line lists its configurations. Those of processors and tools don't extend `implementation`.
    const configurations = entries.flatMap(
      ({ span }) => /^[^\n=]*=(.*)/.exec(source.text.slice(span.end))?.[1]?.split(',') ?? [],
    );
    const isOutside =
      source.content.format === 'gradle.lockfile' &&
      configurations.some((each) => !/(?:compile|runtime)classpath/i.test(each));
    // Groovy and Kotlin both read these forms, and a script may have any number of such lines.
    const line = isOutside
      ? `configurations.configureEach { resolutionStrategy.force("${name}:${to}") }`
      : `dependencies.constraints.add("implementation", "${name}:${to}")`;
    return file && isCoordinates(name) && source.content.format !== 'buildscript-gradle.lockfile'
      ? { edits: [{ kind: 'line', file, line }] }
      : undefined;
  },
  isEditable: (_, { isApart, ecosystem, from, to }) => !isApart || !isSinglePackagePatch(ecosystem, from, to),
  findConstraints: (upgrade) =>
    upgrade.declarations
      .flatMap((each) => readRichVersion(upgrade, each))
      .filter(({ part }) => part !== 'reject'),
  findObstacle,
  sharedFormats: ['libs.versions.toml'],
  // The metadata keeps every version that the build has ever used, and one constraint covers them all.
  stepKeys: ({ source, members }, name, version) =>
    members.flatMap(({ file }) => [
      [file, name, version].join('\n'),
      ...(source.content.format === METADATA ? [[file, name].join('\n')] : []),
    ]),
};

function findObstacle(upgrade: Upgrade): Obstacle | undefined {
  const { source, declarations, name, to: fix } = upgrade;
  const pins = declarations.flatMap((each) => toPin(each) ?? []);
  const isListed = upgrade.findCopies(name).some(({ version }) => pins[0]?.requirement.value === version);
  if (source.content.format === METADATA && isListed && pins.every((pin) => asksForEnough(upgrade, pin))) {
    return { code: 'no-longer-used' };
  }
  const rejected = declarations
    .flatMap((each) => readRichVersion(upgrade, each))
    .find(({ part, requirement }) => part === 'reject' && isAllowedBy(gradle, requirement.value, upgrade));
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

/** The other parts of the rich version, such as `{ strictly "[1.0,2.0[" prefer "1.5" }`, that a version is in. */
function readRichVersion({ project }: Upgrade, declaration: Declaration): (Pin & { part: string })[] {
  const pin = toPin(declaration);
  const text = pin && project.readText(pin.file);
  if (
    !pin ||
    !text ||
    !/\b(?:prefer|require|strictly)[\s=(]*["']$/.test(text.slice(0, pin.requirement.start).slice(-40))
  ) {
    return [];
  }
  const opening = text.lastIndexOf('{', pin.requirement.start);
  const block = text.slice(opening, text.indexOf('}', pin.requirement.end));
  return [...block.matchAll(RICH_PART)].flatMap(({ 1: part = '', 2: strings = '', indices }) =>
    [...strings.matchAll(/["']([^"']*)["']/g)]
      .map(({ 1: value = '', index }) => {
        const start = opening + (indices?.[2]?.[0] ?? 0) + index + 1;
        return { part, file: pin.file, requirement: { value, start, end: start + value.length } };
      })
      .filter(({ requirement }) => requirement.start !== pin.requirement.start),
  );
}
