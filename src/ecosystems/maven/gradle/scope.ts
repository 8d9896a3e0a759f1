import { readLines } from '../../lines';
import { type VariableValue, Variables } from '../../variables';
import {
  phraseArguments,
  isGroup,
  isSymbol,
  phraseItems,
  namedArguments,
  type Phrase,
  splitAt,
  nodeWord,
} from './syntax';

/** In Groovy, `$a.b` is one reference. In Kotlin, the `.b` is text. */
const GROOVY_REFERENCE = /\$\{([^${}]+)\}|\$(\w+(?:\.[a-zA-Z_]\w*)*)/g;
const KOTLIN_REFERENCE = /\$\{([^${}]+)\}|\$(\w+)/g;

const MODIFIERS = new Set(['def', 'val', 'var', 'const', 'final', 'static', 'private', 'internal', 'String']);

/** The ways to reach a property: `rootProject.extra["a"]` and `property("a")` both mean `a`. */
const ACCESSORS =
  /^(?:(?:rootProject|project|parent|gradle|ext|extra|properties|property|findProperty|getProperty|providers|gradleProperty|get)\.)+/;
const CONVERSIONS = /(?:\.(?:get|asProvider|toString|as\.String))+$/;

/** These calls take a dependency, and stand for it. */
export const WRAPPERS =
  /^((project\.)?dependencies\.)?(platform|enforcedPlatform|testFixtures|variantOf|create)$/;

export function variableName(expression: string): string {
  const words = expression.slice(0, 200).match(/[\w-]+/g) ?? [];
  return words.join('.').replace(ACCESSORS, '').replace(CONVERSIONS, '');
}

/** The variables that a build script can see, as far as they are plain text. */
export class Scope {
  readonly variables: Variables;
  private readonly values = new Map<string, VariableValue>();
  private readonly lists = new Map<string, VariableValue[]>();

  /** @param fallback For a name that no script defines. */
  constructor(script: string, fallback: (name: string) => VariableValue | undefined) {
    this.variables = new Variables(
      /\.kts$/i.test(script) ? KOTLIN_REFERENCE : GROOVY_REFERENCE,
      (written) => {
        const name = variableName(written);
        return this.values.get(name) ?? this.throughAlias(name) ?? fallback(name);
      },
    );
  }

  /** Adds those of a `gradle.properties`. */
  addProperties(text: string, file: string): void {
    for (const line of readLines(text, /^\s*[#!]/)) {
      const [start, name] = /^([^\s=:]+)\s*[=:\s]\s*/.exec(line.text) ?? [];
      if (start && name) {
        const origin = { file, start: line.start + start.length };
        this.values.set(variableName(name), { text: line.text.slice(start.length), origin });
      }
    }
  }

  /**
   * Takes note of a statement if it sets a variable.
   * @param owners The Kotlin objects that it is in.
   * @param isConditional It may not run, so a variable that it changes becomes unknown.
   */
  assign(statement: Phrase, file: string, owners: readonly string[], isConditional: boolean): boolean {
    const [target, expression] = assignmentIn(statement) ?? [];
    if (!target || !expression) {
      return false;
    }
    const name = variableName(phraseSource(target));
    const fullName = [...owners, name].join('.');
    const before = MODIFIERS.has(nodeWord(statement[0])) ? undefined : this.values.get(fullName);
    this.define(fullName, expression, file);
    const value = this.values.get(fullName);
    if (isConditional && before && before.text !== value?.text) {
      this.values.set(fullName, { text: '$?' });
    } else if (value?.text.includes('$') && owners.length > 0) {
      this.values.set(fullName, { text: this.qualify(value.text, owners) });
    }
    return true;
  }

  /** The members of the list that an expression names. */
  evaluateList(expression: Phrase): VariableValue[] | undefined {
    return this.lists.get(variableName(phraseSource(expression)));
  }

  /** Within an object, `$version` is that of the nearest object that has one. */
  private qualify(template: string, owners: readonly string[]): string {
    return template.replace(KOTLIN_REFERENCE, (written, braced?: string, bare?: string) => {
      const nearest = owners
        .map((_, at) => [...owners.slice(0, at + 1), braced ?? bare].join('.'))
        .findLast((name) => this.values.has(name));
      return nearest ? `\${${nearest}}` : written;
    });
  }

  /** After `deps.test = test`, `deps.test.junit` is `test.junit`. */
  private throughAlias(name: string): VariableValue | undefined {
    for (let dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
      const [, map] = /^\$\{([\w.]+)\}$/.exec(this.values.get(name.slice(0, dot))?.text ?? '') ?? [];
      if (map) {
        return { text: `\${${map}${name.slice(dot)}}` };
      }
    }
    return undefined;
  }

  private define(name: string, expression: Phrase, file: string): void {
    const items = phraseItems(expression);
    if (!items) {
      const [notation] = WRAPPERS.test(nodeWord(expression[0])) ? phraseArguments(expression) : [];
      const value = evaluatePhrase(notation ?? expression, file);
      // `val a = property("a")` only brings a property into the script.
      if (variableName(value.text) !== name || !value.text.startsWith('$')) {
        this.values.set(name, value);
      }
      return;
    }
    const members = namedArguments(items);
    members.forEach((member, key) => this.define(`${name}.${variableName(key)}`, member, file));
    if (members.has('group') && members.has('name')) {
      const parts = ['group', 'name', 'version'].filter((key) => members.has(key));
      this.values.set(name, { text: parts.map((key) => `\${${name}.${key}}`).join(':') });
    } else if (members.size === 0) {
      this.lists.set(
        name,
        items.map((item) => evaluatePhrase(item, file)),
      );
    }
  }
}

/** An expression as a template. What is no string becomes a reference, which may never resolve. */
export function evaluatePhrase(expression: Phrase, file: string): VariableValue {
  const [first] = expression;
  if (first?.kind === 'string' && expression.length === 1) {
    return { text: first.text, origin: { file, start: first.start } };
  }
  const parts = splitAt(expression, '+').map((part) =>
    part[0]?.kind === 'string' && part.length === 1 ? part[0].text : `\${${phraseSource(part)}}`,
  );
  return { text: parts.join('') };
}

/** The words and strings of an expression, for use as a name. */
export function phraseSource(expression: Phrase): string {
  return expression
    .map((node) => (isGroup(node) ? `(${node.items.map(phraseSource).join(', ')})` : node.text))
    .join(' ')
    .replaceAll(/ (?=[.(])/g, '');
}

function assignmentIn(statement: Phrase): [target: Phrase, expression: Phrase] | undefined {
  const start = statement.findIndex((node) => !MODIFIERS.has(nodeWord(node)));
  const phrase = statement.slice(start);
  const equals = phrase.findIndex((node) => isSymbol(node, '=') || isSymbol(node, '+='));
  if (equals > 0) {
    const [target = []] = splitAt(phrase.slice(0, equals), ':');
    const expression = phrase.slice(equals + 1);
    // `+=` adds members to a map. A string that it adds to becomes unknown.
    const isAppended = isSymbol(phrase[equals], '+=') && !phraseItems(expression);
    return [target, isAppended ? phrase.slice(equals) : expression];
  }
  const delegate = phrase.findIndex((node) => nodeWord(node) === 'by');
  const initial = phrase[delegate + 2];
  if (delegate > 0 && initial && isGroup(initial) && initial.items[0]) {
    return [phrase.slice(0, 1), initial.items[0]];
  }
  const [name, value] = /^(.*\b(ext|extra)\.)?set$/.test(nodeWord(phrase[0])) ? phraseArguments(phrase) : [];
  return name && value && [name, value];
}
