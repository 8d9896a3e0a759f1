import path from 'node:path';
import { type LocatedFinding, reportedIds } from '../model/findings';
import { append } from '../base/lists';
import type { Problem } from '../model/problems';
import { formatDay } from '../base/time';
import { truncate } from '../model/wording';
import { KINDS } from './kinds';
import { ScopeMatcher } from './scope';
import type { IgnoreFileName } from './ignoreFiles';
import { findMismatches } from './mismatches';
import type { Reviewed } from './reviewed';
import { ignoreFileHome, findingFiles, enclosingRoot } from './scanners';

/** @param root The project that the ignore file is in. */
function appliesToFile(ignoreFile: IgnoreFileName, root: string | undefined): (file: string) => boolean {
  const { reach } = KINDS[ignoreFile.format];
  const prefix = path.join((reach === 'project' ? root : undefined) ?? ignoreFileHome(ignoreFile), path.sep);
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
  constructor(entries: readonly Reviewed[], roots: readonly string[]) {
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
    const valid = entries.find(({ needsReview }) => !needsReview);
    if (valid) {
      const reason = valid.reason ? `: ${truncate(valid.reason, 200)}` : '';
      return `Ignored in ${path.basename(valid.file)}, line ${valid.line}${reason}`;
    }
    return entries.length > 0 ? undefined : (finding.suppressed ?? undefined);
  }

  /** The entries that name the finding, have it in scope and have not expired. */
  entriesFor(finding: LocatedFinding): Reviewed[] {
    const covers = reportedIds(finding).flatMap(
      (id) => this.byId.get(id)?.filter((cover) => this.applies(cover, finding)) ?? [],
    );
    return covers.length > 0 ? [...new Set(covers.map(({ reviewed }) => reviewed))] : [];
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
      paths: paths.flatMap((each) => each?.replaceAll('\\', '/') ?? []),
    };
    return this.scopes.matches(entry.conditions, subject, today);
  }
}
