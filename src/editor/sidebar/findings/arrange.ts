import { chunk } from 'es-toolkit';
import { inSlices } from '../../../base/slices';
import { verdictText, VERDICT_LABELS } from '../../../model/wording';
import { isCounted, type RatedFinding, type Uncounted, whyUncounted } from '../../../model/findings';
import type { Verdict } from '../../../model/verdict';
import { CODE_USAGE_LABELS, rankCodeUsage } from '../../../model/codeUsage';

export const GROUPINGS = ['verdict', 'package', 'asset', 'severity', 'file', 'usage'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Filter {
  /** Each word must be part of one of a finding's names, ids or paths. */
  readonly text: string;
  /** None stands for all. */
  readonly states: readonly string[];
}

export const NO_FILTER: Filter = { text: '', states: [] };

export interface FindingGroup {
  readonly key: string;
  readonly name: string;
  readonly worst: RatedFinding;
  /** Worst first. */
  readonly findings: RatedFinding[];
  readonly verdicts: Partial<Record<Verdict, number>>;
}

export interface Arrangement {
  readonly grouping: Grouping;
  /** Worst first. */
  readonly groups: readonly FindingGroup[];
  readonly uncounted: Readonly<Record<Uncounted, readonly RatedFinding[]>>;
  /** How many findings the groups hold. */
  readonly matches: number;
  /** The findings that count on the same package in the same file, whatever the filter. */
  readonly onSamePackage: (rated: RatedFinding) => readonly RatedFinding[];
}

/** An `await` for each finding would cost more than its work. */
const FINDINGS_PER_STEP = 200;

const SEVERITIES = [
  'critical',
  'high',
  'important',
  'medium',
  'moderate',
  'low',
  'negligible',
  'info',
  'none',
];

function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function stateLabel(finding: RatedFinding): string {
  return finding.state?.trim().toLowerCase() || 'no state';
}

function severityLabel(finding: RatedFinding): string {
  return finding.severity?.trim().toLowerCase() ?? '';
}

/** For each grouping, what sets a finding's group apart, and the group's name. */
const GROUPS: Record<Grouping, Record<'key' | 'name', (rated: RatedFinding) => string>> = {
  verdict: {
    key: ({ assessment }) => assessment.verdict,
    name: ({ assessment }) => VERDICT_LABELS[assessment.verdict],
  },
  package: {
    key: ({ packageName: name, ecosystem, version }) =>
      name ? `${ecosystem ?? ''}\n${name}\n${version ?? ''}` : '',
    name: (finding) => finding.packageName || 'No package',
  },
  asset: {
    key: ({ assetId, assetName, origin }) => assetId || assetName || origin,
    name: ({ assetName, assetId, origin }) =>
      assetName || assetId || (origin === 'project' ? 'This workspace' : 'No asset'),
  },
  severity: { key: severityLabel, name: (rated) => capitalized(severityLabel(rated)) || 'No severity' },
  file: {
    key: ({ displayPath, file }) => file ?? displayPath ?? '',
    name: ({ displayPath, file }) => displayPath || file || 'No file',
  },
  usage: {
    key: ({ codeUsage }) => codeUsage?.kind ?? '',
    name: ({ codeUsage }) => CODE_USAGE_LABELS[codeUsage?.kind ?? 'unknown'],
  },
};

function packageInFile(rated: RatedFinding): string {
  return `${GROUPS.package.key(rated)}\n${GROUPS.file.key(rated)}`;
}

export function isFiltering({ text, states }: Filter): boolean {
  return text.trim() !== '' || states.length > 0;
}

export function matcher({ text, states }: Filter): (rated: RatedFinding) => boolean {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (finding: RatedFinding): boolean => {
    const { packageName, version, displayPath, assetName, title, severity } = finding;
    const { advisoryId, aliases, scanners, assessment } = finding;
    const names = [packageName, version, displayPath, assetName, title, severity];
    const all = [names, advisoryId, aliases, scanners, verdictText(assessment)].join().toLowerCase();
    return words.every((word) => all.includes(word));
  };
  return (rated) =>
    (states.length === 0 || states.includes(stateLabel(rated))) && (words.length === 0 || hasWords(rated));
}

/** Filters and groups a list that is worst first, and lets the thread do other work meanwhile. */
export async function arrange(
  findings: readonly RatedFinding[],
  grouping: Grouping,
  filter: Filter,
): Promise<Arrangement> {
  const isMatch = matcher(filter);
  const { key: keyOf, name: nameOf } = GROUPS[grouping];
  const byKey = new Map<string, FindingGroup>();
  const uncounted: Record<Uncounted, RatedFinding[]> = { suppressed: [], outdated: [], closed: [] };
  const byPackage = new Map<string, RatedFinding[]>();
  let matches = 0;
  const add = (rated: RatedFinding): void => {
    const [key, { verdict }] = [keyOf(rated), rated.assessment];
    const group = byKey.get(key) ?? { key, name: nameOf(rated), worst: rated, findings: [], verdicts: {} };
    byKey.set(key, group);
    group.findings.push(rated);
    group.verdicts[verdict] = (group.verdicts[verdict] ?? 0) + 1;
    matches++;
  };
  for await (const some of inSlices(chunk(findings, FINDINGS_PER_STEP))) {
    for (const rated of some.filter(isCounted)) {
      const key = packageInFile(rated);
      const others = byPackage.get(key) ?? [];
      byPackage.set(key, others);
      others.push(rated);
    }
    for (const rated of some.filter(isMatch)) {
      const why = whyUncounted(rated);
      if (why) {
        uncounted[why].push(rated);
      } else {
        add(rated);
      }
    }
  }
  const groups = [...byKey.values()];
  if (grouping === 'severity') {
    const rank = ({ key }: FindingGroup): number =>
      SEVERITIES.includes(key) ? SEVERITIES.indexOf(key) : SEVERITIES.length;
    groups.sort((a, b) => rank(a) - rank(b));
  } else if (grouping === 'usage') {
    groups.sort((a, b) => rankCodeUsage(a.worst.codeUsage) - rankCodeUsage(b.worst.codeUsage));
  }
  const onSamePackage = (rated: RatedFinding): RatedFinding[] => byPackage.get(packageInFile(rated)) ?? [];
  return { grouping, groups, uncounted, matches, onSamePackage };
}
