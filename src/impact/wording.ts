import type { FixStatus } from '../model/fixStatus';
import { findOldAdvisories } from '../model/coverage';
import {
  type Impact,
  type ImpactStatus,
  isImpactPending,
  type ListedPackage,
  type ProjectPackage,
} from '../model/impact';
import { describeProblem, describeProblemAt, isFailure } from '../model/problems';
import { type RecordFact, type FactLimits, foldItems } from '../cve/recordFacts';
import { count, listSome, truncate, formatAge } from '../model/wording';

// Everything here returns plain text. The surface that shows it escapes it.

const MAX_NAME_LENGTH = 100;
const MAX_CAUSE_LENGTH = 300;

export const IMPACT_TITLES: Record<ImpactStatus, string> = {
  affected: 'Affects this project',
  'not-affected': 'Not affected',
  'not-used': 'Not used',
  unknown: 'Unknown for this project',
};

/** Codicons. */
export const IMPACT_ICONS: Record<ImpactStatus, string> = {
  affected: 'target',
  'not-affected': 'pass',
  'not-used': 'circle-slash',
  unknown: 'question',
};

/** For a lens or a row. */
export const AFFECTS_PROJECT = 'affects this project';

export const CHECKING = 'Checking whether it affects this project…';

const FIX_SENTENCES: Record<FixStatus, string> = {
  exists: 'A fix exists.',
  none: 'No fix is known.',
  unknown: 'Fix: Not known.',
};

type ShowPath = (file: string) => string;

/** "next 14.2.24". */
export function packageTitle({ name, title, version }: ProjectPackage): string {
  return truncate([name ?? title ?? 'a finding', version].filter(Boolean).join(' '), MAX_NAME_LENGTH);
}

export function fixSentence({
  name,
  fixedVersion,
  fixStatus = 'none',
  isSuppressed,
}: ProjectPackage): string {
  const fix = fixedVersion
    ? `Fixed in ${truncate(fixedVersion, MAX_NAME_LENGTH)}.`
    : name && FIX_SENTENCES[fixStatus];
  return [fix, isSuppressed && 'The finding is suppressed.'].filter(Boolean).join(' ');
}

export function affectedPackages({ packages }: Impact): ProjectPackage[] {
  return packages.filter(({ status }) => status === 'affected');
}

/** "next 14.2.24 in web/package-lock.json:12. Fixed in 14.2.25." */
export function describeAffected(used: ProjectPackage, showPath: ShowPath): string {
  const place = used.file ? showPath(used.file) + (used.line ? `:${used.line}` : '') : used.asset;
  return `${packageTitle(used)}${place ? ` in ${place}` : ''}. ${fixSentence(used)}`.trim();
}

/** What follows the title. Where several packages are affected, it is about the first. */
export function describeImpact(impact: Impact, showPath: ShowPath): string {
  const { status, packages, checked, problems } = impact;
  const age = findOldAdvisories(problems);
  const dated = age ? ` The advisories are from ${formatAge(age)}.` : '';
  const resolved = [
    ...new Set(problems.filter(({ code }) => code === 'resolved').map((each) => ` ${describeProblem(each)}`)),
  ].join('');
  switch (status) {
    case 'affected':
      return packages[0] ? describeAffected(packages[0], showPath) + resolved : '';
    case 'not-affected': {
      const titles = [...new Set(packages.map(packageTitle))];
      return `${listSome(titles)} ${titles.length === 1 ? 'is' : 'are'} outside the affected versions.${dated}${resolved}`;
    }
    case 'not-used':
      return `No dependency here is listed (${count(checked, 'package')} checked).${dated}${resolved}`;
    case 'unknown': {
      const [cause = '', ...others] = problems
        .filter(isFailure)
        .map((each) => describeProblemAt(each, showPath));
      const more =
        others.length > 0 && !isImpactPending(impact) ? ` (${count(others.length, 'more cause')})` : '';
      return truncate(cause, MAX_CAUSE_LENGTH) + more;
    }
  }
}

/** "fixed in 14.2.25, 15.2.3". */
export function fixesText({ fixedVersions }: ListedPackage, limit: number): string {
  return fixedVersions.length > 0 ? `fixed in ${listSome(fixedVersions, limit)}` : 'no fix known';
}

/** Empty if the advisories name no package. */
export function packageFacts(listed: readonly ListedPackage[], limits: FactLimits): RecordFact[] {
  const describe = (each: ListedPackage): string =>
    `${each.name} (${each.ecosystem}), ${fixesText(each, limits.versions)}`;
  const label = listed.length === 1 ? 'Package' : 'Packages';
  return listed.length > 0
    ? [{ key: 'packages', label, text: foldItems(listed, describe, limits, 'package') }]
    : [];
}
