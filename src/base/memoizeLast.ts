/** Runs `compute` again only when an argument is another object than in the last call. */
export function memoizeLast<Args extends readonly unknown[], Value>(
  compute: (...args: Args) => Value,
): (...args: Args) => Value {
  let last: { readonly args: Args; readonly value: Value } | undefined;
  return (...args) => {
    if (last?.args.length !== args.length || last.args.some((arg, at) => arg !== args[at])) {
      last = { args, value: compute(...args) };
    }
    return last.value;
  };
}
