import { argumentsOf, blockOf, isSymbol, type Phrase, wordOf } from './syntax';

/** A rule for one configuration is left out, as the others keep the declared version. */
const FORCE =
  /^configurations\.(all|configureEach|each|forEach)\.(it\.)?resolutionStrategy\.(force|forcedModules|setForcedModules)$/;

/**
 * The notations that a statement forces on all configurations.
 * @param above The names of the blocks around it, each with a dot after it.
 */
export function forcedIn(statement: Phrase, above = ''): Phrase[] {
  const name = above + wordOf(statement[0]);
  if (FORCE.test(name)) {
    return isSymbol(statement[1], '=') ? [statement.slice(2)] : argumentsOf(statement);
  }
  return blockOf(statement).flatMap((inner) => forcedIn(inner, `${name}.`));
}
