import { type Entry, type Listing, notThisFormat } from '../dependency';
import { spanAt, withoutComments } from '../lines';

/** `{:plug, "~> 1.4", only: :test}`. Either the requirement or the options may be left out. */
const TUPLE = /(\{\s*:)(\w+)(\s*,\s*)(?:"([^"{}]*)")?([^{}]*)\}/g;
/** The text up to where the next function starts. */
const FUNCTION = /[^]+?(?=\bdefp?\s|$)/g;
/** What follows may not be reached: a branch, or a clause of a function that takes a pattern. */
const CONDITION = /(?<![:\w"])(?:if|unless|case|cond)\b|^defp?\s+\w+\([^)]/;
const REQUIREMENT = /^[\s~<>=!]*\d+\.\d/;
const LOCAL = /\b(?:path:|in_umbrella:\s*true)/;
const REMOTE = /\bgit(?:hub)?:/;

/** The file is a program, so this finds only the dependencies that are written out as tuples. */
export function readMixExs(saved: string): Listing {
  const text = withoutComments(saved, /#.*/);
  if (!/\bdefp?(?:module)?\b/.test(text)) {
    throw notThisFormat('a Mix project', 'module');
  }
  const entries = [...text.matchAll(FUNCTION)].flatMap(({ 0: code, index }) => {
    const conditionAt = CONDITION.exec(code)?.index ?? Infinity;
    return [...code.matchAll(TUPLE)].flatMap((tuple) => {
      const entry = readMixDependency(tuple, index);
      return entry ? { ...entry, mayBeUnlocked: tuple.index > conditionAt } : [];
    });
  });
  const appsPath = /\bapps_path:\s*"([^"]+)"/.exec(text)?.[1];
  return {
    entries,
    projectName: /\bapp:\s*:(\w+)/.exec(text)?.[1],
    members: appsPath === undefined ? undefined : [`${appsPath}/*`],
  };
}

function readMixDependency(tuple: RegExpExecArray, offset: number): Entry | undefined {
  const [, opening = '', key = '', comma = '', range, options = ''] = tuple;
  const source = LOCAL.test(options) ? 'workspace' : REMOTE.test(options) ? 'remote' : 'registry';
  if (source === 'registry' && !REQUIREMENT.test(range ?? '')) {
    return undefined;
  }
  const span = spanAt(offset + tuple.index + opening.length, key);
  const name = /\bhex:\s*[:"]+(\w+)/.exec(options)?.[1] ?? key;
  const environments = /\bonly:\s*(:\w+|\[[^\]]*\])/.exec(options)?.[1];
  const organization = /\borganization:\s*[:"]([\w-]+)/.exec(options)?.[1];
  return {
    name,
    alias: name === key ? undefined : key,
    version: /^(?:==\s*)?(\d+\.\d+\.\d+\S*)$/.exec(range ?? '')?.[1] ?? null,
    span,
    source,
    registry: organization ? `hexpm:${organization}` : /\brepo:\s*[:"]([\w:-]+)/.exec(options)?.[1],
    requirement: range ? { value: range, ...spanAt(span.end + comma.length + 1, range) } : undefined,
    dev: environments !== undefined && /^(?:[[\],\s]|:(?:dev|test|docs|bench)\b)+$/.test(environments),
    keys: [key],
  };
}
