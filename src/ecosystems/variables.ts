import type { XmlElement } from '../syntax/xml';
import type { Requirement } from '../model/graph';

/** A text in a build file. It may refer to variables. */
export interface VariableValue {
  readonly text: string;
  /** Where exactly this text is written. Missing if it is put together from parts, or holds an escape. */
  readonly origin?: { readonly file: string; readonly start: number };
}

/** Variables may refer to each other in a cycle, or double at each step. What is left open is not checked. */
const MAX_REFERENCES = 100;
const MAX_LENGTH = 1000;

/** Replaces the references to variables. One that is unknown, or over the limits, stays as written. */
export class Variables {
  private readonly onlyReference: RegExp;

  /** @param reference A global pattern. Its first group that matches is the variable's name. */
  constructor(
    private readonly reference: RegExp,
    private readonly lookUp: (name: string) => VariableValue | undefined,
  ) {
    this.onlyReference = new RegExp(`^(?:${reference.source})$`);
  }

  expand(value: VariableValue): VariableValue {
    const target = this.follow(value);
    let budget = MAX_REFERENCES;
    const replaceIn = (text: string): string =>
      text.length > MAX_LENGTH
        ? text
        : text.replace(this.reference, (written, first?: string, second?: string) => {
            const found = budget-- > 0 ? this.lookUp(first ?? second ?? '') : undefined;
            return found && found.text.length <= MAX_LENGTH ? replaceIn(found.text) : written;
          });
    const text = replaceIn(target.text);
    return text === target.text || text.length > MAX_LENGTH ? target : { text };
  }

  /** While a value is nothing but a reference, goes on to the variable's value. */
  follow(value: VariableValue): VariableValue {
    let current = value;
    for (let step = 0; step < MAX_REFERENCES; step++) {
      const [, first, second] = this.onlyReference.exec(current.text) ?? [];
      const name = first ?? second;
      const next = name === undefined ? undefined : this.lookUp(name);
      if (!next) {
        break;
      }
      current = next;
    }
    return current;
  }
}

export function elementValue(file: string, { text, content }: XmlElement): VariableValue {
  return text.length === content.end - content.start
    ? { text, origin: { file, start: content.start } }
    : { text };
}

export function sliceValue({ text, origin }: VariableValue, start: number, end?: number): VariableValue {
  return { text: text.slice(start, end), origin: origin && { ...origin, start: origin.start + start } };
}

/** Where a version is declared, as an entry of the file `reader` states it. */
export function toRequirement(version: VariableValue | undefined, reader: string): Requirement | undefined {
  if (!version?.origin || !version.text || version.text.includes('$')) {
    return undefined;
  }
  const { file, start } = version.origin;
  return { value: version.text, start, end: start + version.text.length, ...(file !== reader && { file }) };
}
