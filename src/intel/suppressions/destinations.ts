import path from 'node:path';
import { idsOf, type LocatedFinding } from '../../core/findings';
import { isCveId } from '../../core/ids';
import { type FormatName, KINDS } from '../../project/suppressions/kinds';
import { placesOf, reachOf } from './coverage';
import type { IgnoreFile } from './ignoreFiles';

/** An ignore file that a finding could be added to. */
export interface Destination extends Omit<IgnoreFile, 'text'> {
  readonly tool: string;
  /** The finding's id as that tool knows it. */
  readonly id: string;
  readonly exists: boolean;
  readonly hasExpiry: boolean;
}

interface Scanner {
  /** Matches its name among a finding's scanners. */
  readonly name: RegExp;
  /** What it reads. A new file gets the first. */
  readonly formats: readonly [FormatName, ...FormatName[]];
  readonly newFile: string;
  /** The id that it matches on. By default a CVE, else the finding's own. */
  readonly id?: (ids: readonly string[]) => string | undefined;
}

const startingWith = (pattern: RegExp) => (ids: readonly string[]) => ids.find((id) => pattern.test(id));

const SCANNERS: readonly Scanner[] = [
  { name: /trivy/i, formats: ['trivy', 'trivyYaml'], newFile: '.trivyignore' },
  // Grype reports a language package under its GHSA id, and only that id is ignored.
  {
    name: /grype/i,
    formats: ['grype'],
    newFile: '.grype.yaml',
    id: (ids) => startingWith(/^GHSA-/)(ids) ?? ids[0],
  },
  { name: /osv/i, formats: ['osvScanner'], newFile: 'osv-scanner.toml' },
  { name: /snyk/i, formats: ['snyk'], newFile: '.snyk', id: startingWith(/^(SNYK-|npm:)/) },
  { name: /dependency.?check/i, formats: ['dependencyCheck'], newFile: 'dependency-check-suppressions.xml' },
  { name: /bundler?.?audit/i, formats: ['bundlerAudit'], newFile: '.bundler-audit.yml' },
  {
    name: /cargo.?audit/i,
    formats: ['cargoAudit'],
    newFile: '.cargo/audit.toml',
    id: startingWith(/^RUSTSEC-/),
  },
  {
    name: /pnpm/i,
    formats: ['pnpmWorkspace', 'pnpmManifest'],
    newFile: 'pnpm-workspace.yaml',
    id: startingWith(/^GHSA-/),
  },
  { name: /vex/i, formats: ['openVex'], newFile: 'openvex.json' },
];

const WITH_EXPIRY: readonly FormatName[] = ['trivy', 'trivyYaml', 'osvScanner', 'snyk', 'dependencyCheck'];

/**
 * The ignore files of the scanners that reported a finding. If none of them has one, as npm audit
 * hasn't, all that could hold it, those that exist first.
 */
export function destinationsOf(
  finding: LocatedFinding,
  existing: readonly Omit<IgnoreFile, 'text'>[],
  root: string,
): Destination[] {
  const [place = ''] = placesOf(finding);
  const ids = idsOf(finding);
  const isPnpm = path.basename(place) === 'pnpm-lock.yaml';

  const destinationOf = (scanner: Scanner): Destination | [] => {
    const [newFormat] = scanner.formats;
    const { ecosystem, reach } = KINDS[newFormat];
    const id = scanner.id ? scanner.id(ids) : (ids.find(isCveId) ?? ids[0]);
    if (!id || (ecosystem && ecosystem !== finding.ecosystem) || (newFormat === 'pnpmWorkspace' && !isPnpm)) {
      return [];
    }
    const [nearest] = existing
      .filter(
        ({ file, format }) =>
          scanner.formats.includes(format) &&
          file.startsWith(path.join(root, path.sep)) &&
          reachOf(file, format, root)(place),
      )
      .sort((a, b) => b.file.length - a.file.length);
    // These tools run beside the lockfile, and the others from the top of the project.
    const folder = reach === 'folder' || ecosystem || newFormat === 'snyk' ? path.dirname(place) : root;
    const { file, format } = nearest ?? { file: path.join(folder, scanner.newFile), format: newFormat };
    return {
      file,
      format,
      id,
      tool: KINDS[format].tool,
      exists: Boolean(nearest),
      hasExpiry: WITH_EXPIRY.includes(format),
    };
  };

  // pnpm's report has the shape of npm's.
  const reporters = finding.scanners.map((name) => (isPnpm && /npm/i.test(name) ? 'pnpm' : name));
  const own = SCANNERS.filter(({ name }) => reporters.some((reporter) => name.test(reporter))).flatMap(
    destinationOf,
  );
  return (own.length > 0 ? own : SCANNERS.flatMap(destinationOf)).sort(
    (a, b) => Number(b.exists) - Number(a.exists),
  );
}
