import path from 'node:path';
import { type LocatedFinding, reportedIds } from '../model/findings';
import { append, indexBy } from '../base/lists';
import type { Problem } from '../model/problems';
import { formatDay } from '../base/time';
import { truncate } from '../model/wording';
import { KINDS } from './kinds';
import type { InventoryPackage } from '../model/inventory';
import { findPolicy, type PolicyFile, type SuppressionRules } from '../model/policy';
import type { Objection } from '../model/suppressions';
import { findObjection, withObjection } from './objections';
import { packageLabel } from './packages';
import { isApplication } from './products';
import { ScopeMatcher } from './scope';
import type { IgnoreFileName } from './ignoreFiles';
import { findMismatches } from './mismatches';
import type { Reviewed } from './reviewed';
import { holdsProject, ignoreFileHome, findingFiles, enclosingRoot } from './scanners';

/** What is in such a folder describes some other project. */
const SAMPLE_FOLDER = /(^|[\\/])_*(fixtures?|test-?data|examples?|samples?)_*([\\/]|$)/i;

/** @param root The project that the ignore file is in. */
export function appliesToFile(
  ignoreFile: IgnoreFileName,
  root: string | undefined,
): (file: string) => boolean {
  const { reach } = KINDS[ignoreFile.format];
  const home = ignoreFileHome(ignoreFile);
  const isForAll =
    reach === 'project' &&
    root !== undefined &&
    !SAMPLE_FOLDER.test(path.relative(root, home)) &&
    !holdsProject(home);
  const prefix = path.join(isForAll ? root : home, path.sep);
  return (file) => file.startsWith(prefix) && (reach !== 'folder' || !file.includes(path.sep, prefix.length));
}

interface ScopedEntry {
  readonly reviewed: Reviewed;
  readonly reaches: (file: string) => boolean;
  readonly home: string;
}

/** An entry that suppresses findings here, while its own scanner keeps reporting them. */
export interface Unmatched {
  readonly entry: Reviewed;
  readonly problem: Problem<'unmatched-entry'>;
  readonly findings: LocatedFinding[];
}

/** Which entries cover which findings. A finding whose ids no entry names costs one look-up for each id. */
export class EntryMatcher {
  private readonly byId = new Map<string, ScopedEntry[]>();
  private readonly scopes = new ScopeMatcher();
  /** The review is made again at midnight. */
  private readonly today = formatDay(Date.now());

  /** @param roots The top folders of the projects. */
  constructor(
    private readonly entries: readonly Reviewed[],
    roots: readonly string[],
    private readonly policies: readonly PolicyFile[] = [],
  ) {
    const files = new Map<string, Omit<ScopedEntry, 'reviewed'>>();
    for (const reviewed of entries) {
      const { file, aliases } = reviewed.entry;
      const place = files.get(file) ?? {
        reaches: appliesToFile(reviewed.entry, enclosingRoot(file, roots)),
        home: path.join(ignoreFileHome(reviewed.entry), path.sep),
      };
      files.set(file, place);
      for (const id of new Set([reviewed.id, ...aliases, ...reviewed.cves])) {
        append(this.byId, id, { ...place, reviewed });
      }
    }
  }

  /** Why the finding is not counted, if it isn't. An entry that needs review overrules even the report. */
  suppressionOf(finding: LocatedFinding): string | undefined {
    const entries = this.entriesFor(finding);
    const [valid] = this.countingEntries(finding, entries);
    if (valid) {
      const reason = valid.reason ? `: ${truncate(valid.reason, 200)}` : '';
      return `Ignored in ${path.basename(valid.file)}, line ${valid.line}${reason}`;
    }
    return entries.length > 0 ? undefined : (finding.suppressed ?? undefined);
  }

  /** The entries that suppress the finding. */
  countingEntries(finding: LocatedFinding, entries = this.entriesFor(finding)): Reviewed[] {
    return entries.filter((entry) => !entry.needsReview && !this.objectionTo(entry, finding, entries));
  }

  /** The entries that name the finding, have it in scope and have not expired. */
  entriesFor(finding: LocatedFinding): Reviewed[] {
    const covers = reportedIds(finding).flatMap(
      (id) => this.byId.get(id)?.filter((cover) => this.applies(cover, finding)) ?? [],
    );
    return covers.length > 0 ? [...new Set(covers.map(({ reviewed }) => reviewed))] : [];
  }

  /** The entries that would cover one of these findings, and why they don't. */
  objections(findings: Iterable<LocatedFinding>): Map<Reviewed, Objection> {
    const objections = new Map<Reviewed, Objection>();
    for (const finding of findings) {
      const entries = finding.suppressed === null ? this.entriesFor(finding) : [];
      for (const entry of entries) {
        const objection = this.objectionTo(entry, finding, entries);
        if (objection) {
          objections.set(entry, objection);
        }
      }
    }
    return objections;
  }

  /** With no findings at hand: the entries whose development mark names a package that is now in production. */
  objectionsFrom(packages: readonly InventoryPackage[]): Map<Reviewed, Objection> {
    const inProduction = indexBy(packages, ({ name, version, dev }) =>
      dev ? [] : [packageLabel(name, version)],
    );
    const objections = new Map<Reviewed, Objection>();
    for (const { reviewed, reaches } of [...this.byId.values()].flat()) {
      const named = reviewed.entry.developmentOnly?.flatMap((label) => inProduction.get(label) ?? []);
      const used = named?.find(({ file }) => reaches(file));
      if (used) {
        objections.set(reviewed, { cause: 'not-development', packageName: used.name });
      }
    }
    return objections;
  }

  /** Every entry, worst first. One that breaks a rule or has one of these objections needs review. */
  reviewed(objections: ReadonlyMap<Reviewed, Objection>): Reviewed[] {
    const { today } = this;
    return this.entries
      .map((each) =>
        withObjection(
          each,
          objections.get(each) ?? findObjection(each.entry, this.rulesFor(each.file), today),
          today,
        ),
      )
      .sort((a, b) => Number(b.needsReview) - Number(a.needsReview));
  }

  /** Such an entry still counts as the team's decision, so its problem is only a note. */
  unmatched(findings: Iterable<LocatedFinding>): Unmatched[] {
    const all = new Map<Reviewed, Unmatched>();
    for (const finding of findings) {
      const entries =
        finding.suppressed === null ? [] : this.entriesFor(finding).filter(({ needsReview }) => !needsReview);
      for (const [entry, problem] of entries.length > 0
        ? findMismatches(finding, entries, this.scopes)
        : []) {
        const unmatched = all.get(entry) ?? { entry, problem, findings: [] };
        unmatched.findings.push(finding);
        all.set(entry, unmatched);
      }
    }
    return [...all.values()];
  }

  /** @param all Every entry that covers the finding. */
  private objectionTo(
    { entry }: Reviewed,
    finding: LocatedFinding,
    all: readonly Reviewed[],
  ): Objection | undefined {
    // An entry with no room for a reason shares that of the entries that were written with it.
    const reasoned = entry.reason === null ? all.map((each) => each.entry) : [entry];
    const { dev } = finding.usage;
    // A scanner's report alone doesn't say how a package is used, which is no sign of a change.
    const isProduction =
      dev === false || (dev === null && finding.matches.some(({ report }) => report === null));
    if (isProduction && reasoned.some(({ developmentOnly }) => developmentOnly)) {
      return { cause: 'not-development', packageName: finding.packageName ?? 'its package' };
    }
    return findObjection(entry, this.rulesFor(findingFiles(finding)[0] ?? entry.file), this.today);
  }

  private rulesFor(file: string): SuppressionRules | undefined {
    return findPolicy(this.policies, file)?.suppressions;
  }

  private applies({ reviewed: { entry }, reaches, home }: ScopedEntry, located: LocatedFinding): boolean {
    const { ecosystem, version, file, matches } = located;
    const { today } = this;
    const only = KINDS[entry.format].ecosystem;
    if (
      (entry.expires && entry.expires <= today) ||
      (only && only !== ecosystem) ||
      !findingFiles(located).some(reaches)
    ) {
      return false;
    }
    if (entry.conditions.length === 0) {
      return true;
    }
    const paths = [
      file?.startsWith(home) ? file.slice(home.length) : null,
      file,
      file ? null : located.displayPath,
    ];
    const subject = {
      name: located.packageName ?? null,
      version,
      ecosystem,
      spellings: matches,
      hasFix: located.fixedVersions.length > 0,
      application: entry.format === 'openVex' ? (located.projectName ?? null) : null,
      isInProduct: (product: string) => isApplication(product, located, home),
      paths: paths.flatMap((each) => each?.replaceAll('\\', '/') ?? []),
    };
    return this.scopes.matches(entry.conditions, subject, today);
  }
}
