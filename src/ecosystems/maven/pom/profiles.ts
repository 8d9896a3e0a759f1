import type { XmlElement } from '../../../syntax/xml';
import { Shared, type SharedParser } from '../../readContext';
import { isInInterval, isInterval } from '../../intervals';
import type { VariableValue } from '../../variables';
import { childText, type Profile } from './pomFile';

/** No JDK is run to ask for its version, so profiles are chosen as for this one. */
const JDK = '17.0.1';

const OS_FAMILIES: Partial<Record<NodeJS.Platform, string[]>> = {
  win32: ['windows', 'dos', 'winnt'],
  darwin: ['mac', 'unix', 'mac os x'],
};
const ARCHITECTURES: Partial<Record<NodeJS.Architecture, string[]>> = {
  x64: [process.platform === 'darwin' ? 'x86_64' : 'amd64'],
  arm64: ['aarch64'],
};

/** What `mvn` is run with. */
export interface BuildOptions {
  /** Those of `-D`, which win over a pom's. */
  readonly properties: ReadonlyMap<string, VariableValue>;
  /** Those of `-P`. A `!` before an id turns that profile off. */
  readonly profiles: readonly string[];
}

export const NO_OPTIONS: BuildOptions = { properties: new Map(), profiles: [] };

export const BUILD_OPTIONS: SharedParser<BuildOptions> = new Shared(parseBuildOptions);

/** Reads `.mvn/maven.config`. */
function parseBuildOptions(text: string, file: string): BuildOptions {
  const code = text.replace(/^#.*/gm, (comment) => ' '.repeat(comment.length));
  const properties = [...code.matchAll(/(?<!\S)-D ?([^\s=]+)(?:=(\S*))?/g)].map(
    ({ 0: option, 1: name = '', 2: value, index }): [string, VariableValue] => [
      name,
      value === undefined
        ? { text: 'true' }
        : { text: value, origin: { file, start: index + option.length - value.length } },
    ],
  );
  const profiles = [...code.matchAll(/(?<!\S)-P\s?(\S+)/g)].flatMap(([, ids = '']) => ids.split(','));
  return { properties: new Map(properties), profiles };
}

/** @param exists Whether there is a file at a path from the project's folder. A published pom has no folder. */
export function activeProfiles(
  profiles: readonly Profile[],
  options: BuildOptions,
  exists?: (path: string) => boolean,
): Profile[] {
  const allowed = profiles.filter(({ id }) => !options.profiles.includes(`!${id}`));
  const active = allowed.filter(({ id, activation }) => {
    const conditions = activation?.children.filter(({ name }) => name !== 'activeByDefault') ?? [];
    return (
      options.profiles.includes(id) ||
      (conditions.length > 0 && conditions.every((condition) => isMet(condition, options, exists)))
    );
  });
  // Any other active profile of the same pom turns its default ones off.
  return active.length > 0
    ? active
    : allowed.filter(({ activation }) => activation && childText(activation, 'activeByDefault') === 'true');
}

function isMet(condition: XmlElement, options: BuildOptions, exists?: (path: string) => boolean): boolean {
  switch (condition.name) {
    case 'jdk':
      return matches(condition.text, (jdk) =>
        isInterval(jdk) ? isInInterval('Maven', JDK, jdk.replace(/,$/, ',)')) : JDK.startsWith(jdk),
      );
    case 'os':
      return condition.children.every(({ name, text }) => {
        const known =
          name === 'arch'
            ? ARCHITECTURES[process.arch]
            : (OS_FAMILIES[process.platform] ?? ['unix', 'linux']);
        return matches(text.toLowerCase(), (wanted) => known?.includes(wanted) ?? false);
      });
    case 'property': {
      const [name, value] = [childText(condition, 'name'), childText(condition, 'value')];
      return value
        ? matches(value, (wanted) => options.properties.get(name.replace(/^!/, ''))?.text === wanted)
        : matches(name, (wanted) => options.properties.has(wanted));
    }
    case 'file':
      return condition.children.some(
        ({ name, text }) =>
          text !== '' && exists?.(text.replace(/^\$\{(project\.)?basedir\}/, '.')) === (name === 'exists'),
      );
    default:
      return false;
  }
}

function matches(written: string, test: (wanted: string) => boolean): boolean {
  return written.startsWith('!') ? !test(written.slice(1)) : test(written);
}
