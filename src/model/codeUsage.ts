import { count, joinParts, listSome } from './wording';

/** From the strongest evidence of use to the weakest. */
export const CODE_USAGES = ['called', 'imported', 'indirect', 'not-imported', 'not-built'] as const;
export type CodeUsageKind = (typeof CODE_USAGES)[number];

/** How many sites the formats for programs list. */
export const MAX_LISTED_SITES = 20;

/** A part of a package that an advisory names. */
export interface AffectedCode {
  /** An import path. Null where each symbol has its whole path. */
  readonly path: string | null;
  readonly symbols: readonly string[];
}

/** Empty if the advisories name none. A record that an earlier release stored does not tell. */
export type AffectedCodeList = readonly AffectedCode[] | 'unknown';

/** One vulnerability of one package in one dependency file. */
export interface UsageQuestion {
  readonly file: string;
  readonly name: string;
  readonly version: string | null;
  readonly affectedCode: AffectedCodeList;
}

export function usageQuestionKey({ file, name, version, affectedCode }: UsageQuestion): string {
  return JSON.stringify([file, name, version, affectedCode]);
}

export interface UsageSite {
  /** Absolute. */
  readonly file: string;
  /** From 1. */
  readonly line: number;
  /** From 0. */
  readonly column: number;
  readonly length: number;
  /** The function or type of the advisory. Null for an import. */
  readonly symbol: string | null;
  readonly isTest: boolean;
  readonly isTypeOnly: boolean;
}

const DOUBTS = {
  'computed-import': 'an import is computed',
  'unknown-import': 'an import belongs to no known package',
  macro: "another crate's macro may use it",
  unread: 'some source was not read',
  named: 'it, or a package that brings it in, is named outside an import',
  'loaded-by-package': 'another package may load it',
  'loaded-by-tool': 'a tool or the runtime may load it',
  'graph-unknown': 'the dependency files do not tell what brings it in',
  'no-source': 'the project has no source files',
  'advisory-outdated': 'the stored advisory lacks its functions. Update the advisories',
} as const;

/** Why the source gives no answer. */
export type UsageDoubt = keyof typeof DOUBTS;

/** What the project's source shows of a finding's package. It is evidence, and never changes a verdict. */
export interface CodeUsage {
  /** Null is unknown. */
  readonly kind: CodeUsageKind | null;
  /** Those in code that ships come first. A long list is cut. */
  readonly sites: readonly UsageSite[];
  /** How many files have a site, whether it is listed or not. */
  readonly fileCount: number;
  /** For `indirect`: the dependencies that the sites import. */
  readonly via?: readonly string[];
  readonly doubt?: { readonly code: UsageDoubt; readonly file?: string };
}

export const CODE_USAGE_LABELS: Record<CodeUsageKind | 'unknown', string> = {
  called: 'Called',
  imported: 'Imported',
  indirect: 'Imported through a dependency',
  unknown: 'Usage unknown',
  'not-imported': 'No import found',
  'not-built': 'Not in the build',
};

const ORDER = Object.keys(CODE_USAGE_LABELS);

/** Lowest for the strongest evidence. What is unknown comes before what was not found. */
export function rankCodeUsage(usage: CodeUsage | undefined): number {
  return ORDER.indexOf(usage?.kind ?? 'unknown');
}

/** Of the advisories of one vulnerability, often only one names code. */
export function joinAffectedCode(lists: readonly (AffectedCodeList | undefined)[]): AffectedCodeList {
  const named = lists.flatMap((list) => (list === 'unknown' ? [] : (list ?? [])));
  return named.length === 0 && lists.includes('unknown') ? 'unknown' : named;
}

type ShowPath = (file: string) => string;

/** "Imported in 3 files", "Calls html.Parse in feed.go:41". Plain text. */
export function describeCodeUsage(usage: CodeUsage, showPath: ShowPath): string {
  const { kind, sites, fileCount, via = [], doubt } = usage;
  const [first] = sites;
  if (kind === null && doubt) {
    return `${CODE_USAGE_LABELS.unknown}: ${DOUBTS[doubt.code]}${doubt.file ? ` (${showPath(doubt.file)})` : ''}`;
  }
  if (!first) {
    return CODE_USAGE_LABELS[kind ?? 'unknown'];
  }
  const place = `${showPath(first.file)}:${first.line}`;
  const limit = sites.every(({ isTest }) => isTest)
    ? ' (tests only)'
    : sites.every(({ isTypeOnly }) => isTypeOnly)
      ? ' (types only)'
      : '';
  if (kind === 'called') {
    const more = sites.length > 1 ? ` and ${count(sites.length - 1, 'more place')}` : '';
    return `Calls ${first.symbol} in ${place}${more}${limit}`;
  }
  const where = `${fileCount === 1 ? place : count(fileCount, 'file')}${limit}`;
  return kind === 'indirect'
    ? `Comes with ${listSome(via, 2)}, imported in ${where}`
    : `Imported in ${where}`;
}

/** "Calls html.Parse · Test". */
export function describeSite({ symbol, isTest, isTypeOnly }: UsageSite): string {
  return joinParts(symbol ? `Calls ${symbol}` : 'Import', isTest && 'Test', isTypeOnly && 'Types only');
}

/** The members that JSON rows have. */
export function toUsageMembers(
  usage: CodeUsage | undefined,
  showPath: ShowPath,
): { usage: CodeUsageKind | null; usage_sites: object[] } {
  return {
    usage: usage?.kind ?? null,
    usage_sites: (usage?.sites ?? [])
      .slice(0, MAX_LISTED_SITES)
      .map(({ file, line, symbol, isTest, isTypeOnly }) => ({
        file: showPath(file),
        line,
        symbol,
        test: isTest,
        type_only: isTypeOnly,
      })),
  };
}
