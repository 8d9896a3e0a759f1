import path from 'node:path';
import { isEqual } from 'es-toolkit';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { FoundFile } from '../../workspace/findFiles';
import type { FileSource } from '../fileSource';
import { readReports, type ReportContent } from '../readReports';
import type { LocalFiles } from '../projectFiles';
import { duplicatesAmong } from '../sameScan';
import { type Contribution, markedStale, NOTHING, type Origin, type OriginInput } from './origin';

/** The findings of scanner reports. */
export class ReportOrigin implements Origin {
  readonly title = 'scanner reports';
  readonly isLocal = true;
  private reports = new Map<string, ReportContent>();
  /** The reports that have not changed since they were read. */
  private current = new Map<string, FoundFile>();
  private project: LocalFiles | undefined;
  private contribution = NOTHING;

  constructor(private readonly source?: FileSource) {}

  async load({ options, files, reader }: OriginInput): Promise<Contribution> {
    const dependencyFiles = files.dependencyFiles.map(({ file }) => file);
    const project = { roots: options.roots, within: options.within, dependencyFiles };
    if (!isEqual(project, this.project)) {
      this.project = project;
      this.refresh();
    }
    // An SBOM with no vulnerabilities is not a mistake when its packages are read.
    const sboms = new Set(options.dependencies === 'off' ? [] : dependencyFiles);
    const wanted = files.reports.map((found) => (sboms.has(found.file) ? { ...found, named: false } : found));
    const changed = wanted.filter((found) => !isEqual(found, this.current.get(found.file)));
    if (changed.length === 0 && wanted.length === this.reports.size) {
      return this.contribution;
    }
    this.current = new Map(wanted.map((found) => [found.file, found]));
    const contents = await readReports(changed, project, this.source, reader.store).catch(
      (error: unknown) => {
        this.refresh();
        throw error;
      },
    );
    const fresh = new Map(contents.map((read) => [read.file, this.withLastGood(read)]));
    const all = wanted.flatMap(({ file }) => fresh.get(file) ?? this.reports.get(file) ?? []);
    this.reports = new Map(all.map((read) => [read.file, read]));
    const duplicates = duplicatesAmong(all);
    this.contribution = {
      findings: all.flatMap(({ findings }) => findings),
      problems: all.flatMap(({ file, status, problems }) =>
        (status === 'skipped' && sboms.has(file)) || duplicates.has(file) ? [] : problems,
      ),
      coverage: { reports: all.filter(({ status }) => status === 'read').length },
      scannedFiles: all.flatMap(({ scannedFiles }) => scannedFiles),
    };
    return this.contribution;
  }

  invalidate(changed: readonly string[]): boolean {
    const before = this.current.size;
    // A finding's line and version come from its dependency file.
    if (changed.some((place) => kindOfFile(place) && !this.current.has(place))) {
      this.refresh();
    }
    for (const file of this.current.keys()) {
      if (changed.some((place) => file === place || file.startsWith(place + path.sep))) {
        this.current.delete(file);
      }
    }
    return this.current.size < before;
  }

  refresh(): void {
    this.current.clear();
  }

  /** A report that is being rewritten, or whose scan failed, keeps the findings that it last had. */
  private withLastGood(read: ReportContent): ReportContent {
    const { findings = [] } = this.reports.get(read.file) ?? {};
    if (read.status === 'read' || findings.length === 0) {
      return read;
    }
    const stale = `${path.basename(read.file)} can't be read now. This is from its last good version.`;
    return { ...read, findings: markedStale(findings, stale) };
  }
}
