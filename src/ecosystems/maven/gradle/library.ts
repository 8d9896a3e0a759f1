import type { Span } from '../../../base/span';
import type { Entry } from '../../dependency';
import { exactIntervalVersion } from '../../intervals';
import { toRequirement, sliceValue, type VariableValue, type Variables } from '../../variables';

/** A dependency as Gradle declares it. */
export interface Library {
  /** `group:artifact`, or the expression as it is written if that can't be resolved. */
  readonly name: string;
  readonly version?: VariableValue;
}

/** Reads `group:artifact:version:classifier@extension`, of which the last three are optional. */
export function parseNotation(notation: VariableValue, variables?: Variables): Library {
  const written = variables?.follow(notation) ?? notation;
  const { text } = variables?.expand(written) ?? written;
  const [group, artifact, version] = text.replace(/@\w+$/, '').split(':');
  // The colon may be part of an expression that could not be resolved.
  if (artifact === undefined || /\$\{[^}]*$/.test(group ?? '')) {
    return { name: text.replace(/^\$\{(.*)\}$/, '$1') };
  }
  // The version is expanded on its own as well, to learn where it is declared.
  const [, before = '', part = ''] = /^([^:]*:[^:]*:)([^:@!]*)/.exec(written.text) ?? [];
  const slice = sliceValue(written, before.length, before.length + part.length);
  const declared = variables?.expand(slice) ?? slice;
  // `1.2!!` is short for `strictly`.
  const wanted = version?.replace(/!!$/, '');
  return {
    name: `${group}:${artifact}`,
    version: wanted === undefined ? undefined : declared.text === wanted ? declared : { text: wanted },
  };
}

/** Of a version with several constraints, the first that is one version counts. */
export function richVersion(
  constraint: (name: string) => VariableValue | undefined,
): VariableValue | undefined {
  const given = ['strictly', 'require', 'prefer'].flatMap((name) => constraint(name) ?? []);
  return given.find(({ text }) => exactIntervalVersion(text) !== null) ?? given[0];
}

export function isCoordinates(name: string): boolean {
  return /^[\w.-]+:[\w.-]+$/.test(name);
}

export function libraryEntry({ name, version }: Library, span: Span, reader: string): Entry {
  return {
    name,
    version: version && isCoordinates(name) ? exactIntervalVersion(version.text) : null,
    span: { start: span.start, end: span.end },
    source: 'registry',
    keys: [name],
    requirement: toRequirement(version, reader),
  };
}
