import { readdirSync } from 'node:fs';
import path from 'node:path';
import { kindOfFile } from '../ecosystems/dependencyFiles';
import type { LocatedFinding, ScannerMatch } from '../model/findings';
import { splitPath } from '../base/paths';
import type { ScannedPackage } from './format';
import type { IgnoreFormatName } from './kinds';
import { foldersUpFrom, tryStat } from '../workspace/paths';
import type { IgnoreFileName } from './ignoreFiles';

/** How a scanner finds its ignore file and matches the entries. Checked against each scanner's source. */
export interface Scanner {
  /** Matches `ScannerMatch.scanner`. */
  readonly name: RegExp;
  /** What it reads. A new file gets the first. */
  readonly formats: readonly [IgnoreFormatName, ...IgnoreFormatName[]];
  /** The name of a new file. */
  readonly fileName: string;
  /** Where it looks for that file. `nowhere` means that only `flag` makes it read one. */
  readonly looksIn: 'lockfile-folder' | 'working-folder' | 'nowhere';
  /** Other names that it looks for. */
  readonly otherNames?: readonly string[];
  /** Its option that names the file. */
  readonly flag?: string;
  /** Whether it accepts any id of a finding, or only the one that it reported. */
  readonly matchesAliases?: true;
}

export const OSV_SCANNER: Scanner = {
  name: /^osv(-scanner.*)?$/i,
  formats: ['osvScanner'],
  fileName: 'osv-scanner.toml',
  looksIn: 'lockfile-folder',
  flag: '--config',
  matchesAliases: true,
};

export const PNPM: Scanner & { readonly lockfile: string } = {
  lockfile: 'pnpm-lock.yaml',
  name: /pnpm/i,
  formats: ['pnpmWorkspace', 'pnpmManifest'],
  fileName: 'pnpm-workspace.yaml',
  looksIn: 'lockfile-folder',
  matchesAliases: true,
};

const SCANNERS: readonly Scanner[] = [
  OSV_SCANNER,
  PNPM,
  {
    name: /trivy/i,
    formats: ['trivy', 'trivyYaml'],
    fileName: '.trivyignore',
    looksIn: 'working-folder',
    flag: '--ignorefile',
  },
  {
    name: /grype|anchore/i,
    formats: ['grype'],
    fileName: '.grype.yaml',
    otherNames: ['.grype.yml', '.grype/config.yaml'],
    looksIn: 'working-folder',
    flag: '--config',
  },
  {
    name: /dependency.?check/i,
    formats: ['dependencyCheck'],
    fileName: 'dependency-check-suppressions.xml',
    looksIn: 'nowhere',
    flag: '--suppression',
  },
  { name: /snyk/i, formats: ['snyk'], fileName: '.snyk', looksIn: 'lockfile-folder' },
  {
    name: /bundler?.?audit/i,
    formats: ['bundlerAudit'],
    fileName: '.bundler-audit.yml',
    looksIn: 'lockfile-folder',
    matchesAliases: true,
  },
  {
    name: /cargo.?audit/i,
    formats: ['cargoAudit'],
    fileName: '.cargo/audit.toml',
    looksIn: 'lockfile-folder',
  },
];

/** Undefined for a scanner with no ignore file, such as npm audit. */
export function findScanner({ file }: LocatedFinding, { scanner }: ScannerMatch): Scanner | undefined {
  // pnpm's report has the shape of npm's.
  const isPnpm = /^npm/i.test(scanner) && file !== null && path.basename(file) === PNPM.lockfile;
  return isPnpm ? PNPM : SCANNERS.find(({ name }) => name.test(scanner));
}

export function toScannedPackage(located: LocatedFinding, match?: ScannerMatch): ScannedPackage | undefined {
  const name = match?.name ?? located.packageName;
  return name
    ? { name, ecosystem: located.ecosystem, version: located.version, purl: match?.purl }
    : undefined;
}

/** The folder that was scanned, if the report's relative path to the file shows it. */
export function findScannedFolder({ file }: LocatedFinding, { target }: ScannerMatch): string | undefined {
  const ending = path.sep + splitPath(target ?? '').join(path.sep);
  return file?.endsWith(ending) && file !== ending ? file.slice(0, -ending.length) : undefined;
}

/**
 * A finding in an image has no local file, and is where its reports are. One in a build output is first of
 * all in its project's folder, as nothing in the output folder is committed.
 */
export function findingFiles({ file, reports }: LocatedFinding): readonly string[] {
  const kind = file ? kindOfFile(file) : undefined;
  if (file && kind?.isBuildOutput && path.basename(path.dirname(file)) === kind.subfolder) {
    return [path.resolve(file, '..', '..', path.basename(file)), file];
  }
  return file ? [file] : reports;
}

/** Where projects keep their own OpenVEX documents, apart from their code. */
const DOCUMENT_FOLDER =
  /^(\.(github|gitlab|well-known)|\.?((open)?vex(es)?|security|compliance|sboms?|docs?|config|polic(y|ies)|ci|trivy|grype))$/i;

/**
 * The folder in which the scanner runs: its configuration's, above `.cargo` and `.grype`, else the file's own.
 * That of an OpenVEX document is the project that it describes.
 */
export function ignoreFileHome({ file, format, home }: IgnoreFileName): string {
  const folder = path.dirname(file);
  if (format === 'openVex') {
    return documentHome(folder);
  }
  return home ?? (/^\.(cargo|grype)$/i.test(path.basename(folder)) ? path.dirname(folder) : folder);
}

/** A folder, and the hidden ones in it in which tools look for its ignore files. */
export function withToolFolders(folder: string): string[] {
  return ['', '.vex', '.cargo', '.grype'].map((name) => path.join(folder, name));
}

function documentHome(folder: string): string {
  const isForDocuments = (each: string): boolean =>
    DOCUMENT_FOLDER.test(path.basename(each)) && !holdsProject(each);
  return foldersUpFrom(folder).find((each) => !isForDocuments(each)) ?? folder;
}

/** A folder such as `docs` can be a project of its own. An SBOM in it doesn't make it one. */
export function holdsProject(folder: string): boolean {
  const names = tryStat(folder)?.isDirectory() ? readdirSync(folder) : [];
  return names.some((name) => name === '.git' || kindOfFile(path.join(folder, name))?.ecosystem);
}

/** The nearest of the projects' top folders that holds a file. */
export function enclosingRoot(file: string, roots: readonly string[]): string | undefined {
  return foldersUpFrom(file).find((folder) => roots.includes(folder));
}
