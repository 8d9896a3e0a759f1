/** Undefined means that only MSBuild can tell. */
type Truth = boolean | undefined;

const MAX_LENGTH = 2000;
const COMPARISON = /^('[^']*'|[^\s'=!]+)\s*([=!])=\s*('[^']*'|[^\s'=!]+)$/;

/**
 * Decides comparisons that `and` and `or` join.
 * @param expand Leaves a property that no file sets as it is written.
 */
export function evaluateCondition(condition: string, expand: (text: string) => string): Truth {
  if (!condition.trim()) {
    return true;
  }
  if (condition.length > MAX_LENGTH) {
    return undefined;
  }
  const [, negated] = /^!\((.*)\)$/s.exec(condition) ?? [];
  if (/(^|[\s!])\(/.test(negated ?? condition)) {
    return undefined;
  }
  if (negated !== undefined) {
    const truth = evaluateCondition(negated, expand);
    return truth === undefined ? undefined : !truth;
  }
  const alternatives = condition.split(/\sor\s/i).map((alternative) =>
    combine(
      alternative.split(/\sand\s/i).map((comparison) => compare(comparison.trim(), expand)),
      false,
    ),
  );
  return combine(alternatives, true);
}

/** @param decisive The value that settles the result alone: false for `and`, true for `or`. */
export function combine(truths: readonly Truth[], decisive: boolean): Truth {
  if (truths.includes(decisive)) {
    return decisive;
  }
  return truths.includes(undefined) ? undefined : !decisive;
}

function compare(comparison: string, expand: (text: string) => string): Truth {
  const [, left, operator, right] = COMPARISON.exec(comparison) ?? [];
  if (left === undefined || right === undefined) {
    return undefined;
  }
  const sides = [left, right].map((side) => expand(side.replace(/^'|'$/g, '')).toLowerCase());
  // `'$(A)' == ''` gives a property its default. Against anything else, the command line may still set it.
  const [a = '', b = ''] = sides.includes('')
    ? sides.map((side) => side.replace(/^\$\([\w-]+\)$/, ''))
    : sides;
  return /[$@%]\(/.test(a + b) ? undefined : (a === b) === (operator === '=');
}
