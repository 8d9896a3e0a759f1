import {
  phraseArguments,
  phraseBlock,
  isGroup,
  isSymbol,
  type Node,
  type Phrase,
  splitAt,
  nodeWord,
} from './syntax';

/** A rule for one configuration is left out, as the others keep the declared version. */
const STRATEGY =
  /^(?:\w+\.)?configurations\.(?:all|configureEach|each|forEach)\.(?:\w+\.)?resolutionStrategy\.(.+)/;
const FORCE = /^(force|forcedModules|setForcedModules)$/;
const RULE = /^(eachDependency|dependencySubstitution)\b/;
const CHANGE = /(^|\.)(useVersion|useTarget|substitute)$/;

/** What `eachDependency` or a substitution does to the dependencies that it names. */
export interface ForcingRule {
  /** `group:artifact`, `group:` for a whole group, or else the start of a group or an artifact. */
  readonly subject: string;
  /** Missing if only Gradle can tell the result. */
  readonly version?: Phrase;
}

/** The notations that a statement forces on all configurations. */
export function forcedIn(statement: Phrase): Phrase[] {
  return strategyIn(statement, FORCE).flatMap((force) =>
    isSymbol(force[1], '=') ? [force.slice(2)] : phraseArguments(force),
  );
}

/** A plain `if` with a `useVersion` is understood. Any other code may change whatever it names. */
export function rulesIn(statement: Phrase): ForcingRule[] {
  const blocks = strategyIn(statement, RULE).filter((rule) =>
    flatten(rule).some((node) => CHANGE.test(nodeWord(node))),
  );
  return blocks
    .flatMap((rule) => (phraseBlock(rule).length > 0 ? phraseBlock(rule) : [rule]))
    .flatMap((inner) => plainRule(inner) ?? stringsIn(inner).map((text) => ({ subject: ruleSubject(text) })));
}

/** @param above The names of the blocks around it, each with a dot after it. */
function strategyIn(statement: Phrase, wanted: RegExp, above = ''): Phrase[] {
  const name = above + nodeWord(statement[0]);
  return wanted.test(STRATEGY.exec(name)?.[1] ?? '')
    ? [statement]
    : phraseBlock(statement).flatMap((inner) => strategyIn(inner, wanted, `${name}.`));
}

/** `if (requested.group == "a" && requested.name == "b") useVersion("1")`, of which the name is optional. */
function plainRule([keyword, condition, ...body]: Phrase): ForcingRule | undefined {
  const tests =
    condition?.kind === '(' ? splitAt(condition.items.flat(), '&').filter(({ length }) => length > 0) : [];
  const [group, name] = ['group', 'name'].map((field) =>
    tests
      .flatMap(([left, operator, right, more]) =>
        nodeWord(left).endsWith(`requested.${field}`) &&
        isSymbol(operator, '==') &&
        right?.kind === 'string' &&
        !more
          ? [right.text]
          : [],
      )
      .at(0),
  );
  const [call, ...others] = (body.length === 1 ? phraseBlock(body) : [body]).filter(
    ([first]) => !nodeWord(first).endsWith('because'),
  );
  const isPlain = nodeWord(keyword) === 'if' && tests.length === (name ? 2 : 1) && others.length === 0;
  return group &&
    isPlain &&
    call &&
    nodeWord(call[0]).endsWith('useVersion') &&
    !call.some((node) => nodeWord(node) === 'else')
    ? { subject: `${group}:${name ?? ''}`, version: phraseArguments(call)[0] }
    : undefined;
}

function ruleSubject(text: string): string {
  return text
    .split(':', 2)
    .join(':')
    .replace(/[.:-]$/, '');
}

function stringsIn(phrase: Phrase): string[] {
  return flatten(phrase).flatMap((node) => (node.kind === 'string' ? [node.text] : []));
}

function flatten(phrase: Phrase): Node[] {
  return phrase.flatMap((node) => (isGroup(node) ? flatten(node.items.flat()) : [node]));
}
