import type { EcosystemName } from '../model/findings';
import type { VersionScheme } from '../versioning/scheme';
import type { Reader } from './dependency';
import type { FileFormat } from './fileFormat';
import type { PackageManager } from './packageManager';
import type { PrivateRegistries } from './privateRegistries';
import type { SourceRules } from './sourceRules';

/**
 * All that is particular to one ecosystem. Every command loads each `index.ts`, so a member that needs a
 * parser or a library is a function that calls `import()`.
 */
export interface Ecosystem extends EcosystemMeta {
  /** The type in a package URL. */
  readonly purlType: string;
  /** The type that scanners expect in an ignore file, if it is another. */
  readonly scannerPurlType?: string;
  /** Grype's name for its language, if that is none of `scannerNames`. */
  readonly language?: string;
  /** What Trivy, Grype and Snyk call it and its package managers, in lower case. */
  readonly scannerNames: readonly string[];
  readonly names: NameRules;
  readonly versions: VersionRules;
  readonly ranges: RangeRules;
  readonly readers: () => Promise<Readers>;
  /** Left out where no setting routes a name to one registry. */
  readonly privateRegistries?: PrivateRegistries;
  /** Without any, a step edits the manifest and names the format's `install` command. */
  readonly managers?: () => Promise<readonly PackageManager[]>;
  /** Left out where source code is not read. */
  readonly source?: () => Promise<SourceRules>;
  /** Its advisories can name the packages and functions that are affected. */
  readonly advisoriesNameCode?: boolean;
}

/** The name and the files of an ecosystem, which the editor needs at activation. */
export interface EcosystemMeta {
  readonly name: EcosystemName;
  /** The formats that are read, each under the usual name of such a file. */
  readonly formats: Readonly<Record<string, FileFormat>>;
  readonly unsupported?: UnsupportedFiles;
}

/** The reader of each format. */
export type Readers<Meta extends Pick<EcosystemMeta, 'formats'> = EcosystemMeta> = Readonly<
  Record<keyof Meta['formats'], Reader>
>;

/** Globs for well-known files whose format is not read. */
export interface UnsupportedFiles {
  readonly lockfiles?: readonly string[];
  readonly manifests?: readonly string[];
  /** For a manifest that the tool of a known format reads: that format. */
  readonly resolvedAs?: Readonly<Record<string, string>>;
  /** Of a tool that is no ecosystem itself: the ecosystems whose packages its files can list. */
  readonly holds?: readonly EcosystemName[] | 'any';
  /** For a glob that unrelated files match too: what shows that a file lists packages. */
  readonly content?: Readonly<Record<string, RegExp>>;
}

export interface NameRules {
  /** Matches every name that the registry takes. */
  readonly form: RegExp;
  readonly example: string;
  /** The same for all spellings of one name. By default each spelling is another package. */
  readonly key?: (name: string) => string;
  /** What joins a package URL's namespace and name, if it is not `/`. Some scanners give only the name. */
  readonly groupSeparator?: string;
  /** The spellings to ask OSV's API for, which compares them exactly. By default, the name as it is written. */
  readonly osvSpellings?: (name: string) => [string, ...string[]];
  /** Another key that some advisories give the package, and that other packages may share. */
  readonly shortKey?: (name: string) => string;
  /** The registry ignores letter case, and OSV's spelling can only be guessed. */
  readonly isOsvCaseUnknown?: boolean;
  /** The names that advisories use for the language itself, whose version no dependency file fixes. */
  readonly toolchain?: readonly string[];
  /** Where code imports a part of a package by a longer name: the packages that it can be in, longest first. */
  readonly enclosingNames?: (name: string) => string[];
  /** A package URL changes the name, so an SBOM's own name for the package is the better one. */
  readonly isPurlLossy?: boolean;
}

export interface VersionRules {
  readonly order: VersionScheme;
  /** A version has three numbers, and below 1.0 a new minor version may break its users. */
  readonly isStrictSemver?: boolean;
  /** OSV's spelling. Null if its API can't order the version, which is then compared here. */
  readonly toOsv?: (version: string) => string | null;
  /** Whether it stands for the newest release that starts with its numbers. */
  readonly isMovingTag?: (version: string) => boolean;
  /** Matches one exact version as an SBOM spells it. The first group is the version itself. */
  readonly inSbom?: RegExp;
  /** The builds of a fix that can replace the installed version. */
  readonly compatibleFixes?: (installed: string, fix: string) => string[];
  /** A fix as the package manager spells it, where advisories spell it otherwise. */
  readonly spellFix?: (name: string, installed: string, fix: string) => string;
  /** The name under which a package publishes this fix, where that depends on the version. */
  readonly nameAt?: (name: string, installed: string | null, fix: string) => string;
  /** Matches the patch of one package, which those that are released with it don't have. */
  readonly singlePackagePatch?: RegExp;
}

/** How a manifest says which versions it allows. */
export interface RangeRules {
  /** `operators` is `>=1.2 <2`, `intervals` is `[1.2,2.0)`, and `exact` has no ranges. */
  readonly syntax: 'operators' | 'intervals' | 'exact';
  /** What `1.2` means without an operator, if not that version: `^1.2`, `1.2.x` or `>=1.2`. */
  readonly bareVersion?: 'caret' | 'wildcard' | 'minimum';
  /** `^0.0.3` allows all of 0.0.x. */
  readonly isCaretLoose?: boolean;
  /** `~1.2` allows all of 1.x, as `~>` does. */
  readonly isTildeLoose?: boolean;
  /** What joins two clauses, if not a comma. Null if each is a string of its own. */
  readonly separator?: string | null;
  /** The operator for a compatible release, where there is no `^`. */
  readonly compatibleOperator?: string;
  /** The range in the syntax of the `semver` library, where that can express it. */
  readonly toSemver?: (range: string) => string;
}
