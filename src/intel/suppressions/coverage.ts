import path from 'node:path';
import { idsOf, type LocatedFinding } from '../../core/findings';
import { append } from '../../core/lists';
import { dayOf } from '../../core/time';
import { truncate } from '../../core/wording';
import { type FormatName, KINDS } from '../../project/suppressions/kinds';
import { ScopeMatcher } from '../../project/suppressions/scope';
import type { Reviewed } from './review';

/** The folder in which the scanner runs: above `.cargo` and `.grype`, else the file's own. */
function homeOf(ignoreFile: string): string {
  const folder = path.dirname(ignoreFile);
  return /^\.(cargo|grype)$/i.test(path.basename(folder)) ? path.dirname(folder) : folder;
}

/** @param root The project that the ignore file is in. */
export function reachOf(
  ignoreFile: string,
  format: FormatName,
  root: string | undefined,
): (file: string) => boolean {
  const { reach } = KINDS[format];
  const prefix = path.join((reach === 'project' ? root : undefined) ?? homeOf(ignoreFile), path.sep);
  return (file) => file.startsWith(prefix) && (reach !== 'folder' || !file.includes(path.sep, prefix.length));
}

/** A finding in an image has no local file, and is where its reports are. */
export function placesOf({ file, reports }: LocatedFinding): readonly string[] {
  return file ? [file] : reports;
}

interface Cover {
  readonly reviewed: Reviewed;
  readonly reaches: (file: string) => boolean;
  readonly home: string;
}

/** Which entries cover which findings. A finding whose ids no entry names costs one look-up for each id. */
export class Coverage {
  private readonly byId = new Map<string, Cover[]>();
  private readonly matcher = new ScopeMatcher();
  /** The review is made again at midnight. */
  private readonly today = dayOf(Date.now());

  constructor(entries: readonly Reviewed[], rootOf: (file: string) => string | undefined) {
    const files = new Map<string, Omit<Cover, 'reviewed'>>();
    for (const reviewed of entries) {
      const { file, format, aliases } = reviewed.entry;
      const place = files.get(file) ?? {
        reaches: reachOf(file, format, rootOf(file)),
        home: path.join(homeOf(file), path.sep),
      };
      files.set(file, place);
      for (const id of new Set([reviewed.id, ...aliases, ...reviewed.cves])) {
        append(this.byId, id, { ...place, reviewed });
      }
    }
  }

  /** Why the finding is not counted, if it isn't. An entry that calls for attention overrules even the report. */
  covering(finding: LocatedFinding): string | undefined {
    const applying = idsOf(finding).flatMap(
      (id) => this.byId.get(id)?.filter((cover) => this.applies(cover, finding)) ?? [],
    );
    const quiet = applying.find(({ reviewed }) => !reviewed.needsAttention)?.reviewed;
    if (quiet) {
      const reason = quiet.reason ? `: ${truncate(quiet.reason, 200)}` : '';
      return `Ignored in ${path.basename(quiet.file)}, line ${quiet.line}${reason}`;
    }
    return applying.length > 0 ? undefined : (finding.suppressed ?? undefined);
  }

  private applies({ reviewed: { entry }, reaches, home }: Cover, located: LocatedFinding): boolean {
    const { finding, ecosystem, version, file } = located;
    const { today } = this;
    const only = KINDS[entry.format].ecosystem;
    if (
      (entry.expires && entry.expires <= today) ||
      (only && only !== ecosystem) ||
      !placesOf(located).some(reaches)
    ) {
      return false;
    }
    if (entry.conditions.length === 0) {
      return true;
    }
    const paths = [
      file?.startsWith(home) ? file.slice(home.length) : null,
      file,
      file ? null : finding.affected_file_path,
    ];
    const subject = {
      name: finding.affected_package ?? null,
      version,
      ecosystem,
      hasFix: located.fixedVersions.length > 0,
      paths: paths.flatMap((each) => each?.replaceAll('\\', '/') ?? []),
    };
    return this.matcher.matches(entry.conditions, subject, today);
  }
}
