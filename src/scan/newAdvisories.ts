import { indexBy } from '../base/lists';
import { type EcosystemName, findingIds, isCounted, type RatedFinding } from '../model/findings';
import { checksDependencies } from './options';
import type { Snapshot } from './snapshot';

export interface NewAdvisory {
  /** Its CVE, if it has one. */
  readonly id: string;
  /** "lodash 4.17.4". */
  readonly packageTitle: string;
}

/**
 * Notices the advisories that appear for a package version that was checked before. A first check, and a
 * package that the user has just added, show their findings in the usual places.
 */
export class NewAdvisories {
  /** The ids that each checked package version has had. */
  private readonly known = new Map<string, Set<string>>();
  private readonly found: NewAdvisory[] = [];

  observe({ loading, options, inventory, findings, problems }: Snapshot): void {
    if (loading || !checksDependencies(options)) {
      return;
    }
    const uncheckedFiles = new Set(
      problems
        .filter(({ code }) => code === 'advisories-unavailable' || code === 'no-advisory-database')
        .map(({ file }) => file),
    );
    const byPackage = indexBy(findings.filter(isFromAdvisories), ({ ecosystem, packageName, version }) => [
      versionKey(ecosystem, packageName, version),
    ]);
    for (const { ecosystem, name, version, file } of inventory.packages) {
      if (!uncheckedFiles.has(file)) {
        const key = versionKey(ecosystem, name, version);
        this.compare(key, byPackage.get(key) ?? []);
      }
    }
  }

  /** Those that were noticed since the last call. */
  take(): NewAdvisory[] {
    return this.found.splice(0);
  }

  private compare(key: string, findings: readonly RatedFinding[]): void {
    const wasChecked = this.known.has(key);
    const known = this.known.get(key) ?? new Set<string>();
    this.known.set(key, known);
    for (const finding of findings) {
      const ids = findingIds(finding);
      const id = finding.cveIds[0] ?? finding.advisoryId;
      if (wasChecked && id && isCounted(finding) && !ids.some((each) => known.has(each))) {
        this.found.push({ id, packageTitle: [finding.packageName, finding.version].join(' ') });
      }
      ids.forEach((each) => known.add(each));
    }
  }
}

function isFromAdvisories({ matches }: RatedFinding): boolean {
  return matches.some(({ scanner, report }) => scanner === 'osv' && !report);
}

function versionKey(ecosystem: EcosystemName | null, name: string | null, version: string | null): string {
  return `${ecosystem} ${name} ${version}`;
}
