import type { EcosystemName } from '../model/findings';

// Recognizing an ignore file takes no parser, so a workspace that has none never loads one.

export interface Kind {
  /** The tool that reads it. */
  readonly tool: string;
  /** How its path ends, in any letter case. A leading `*` matches any start of the name. */
  readonly names: readonly string[];
  /** Names that other files have too. Such a file counts only if it matches `content`. */
  readonly sharedNames?: readonly string[];
  readonly content: RegExp;
  /** The findings that it can cover: in its own folder, below it, or anywhere in the project. */
  readonly reach: 'folder' | 'below' | 'project';
  /** Set if the tool knows only one ecosystem. */
  readonly ecosystem?: EcosystemName;
  readonly hasExpiry?: true;
  /** An entry can be limited to one package. */
  readonly hasScope?: true;
}

/** In the order in which contents are tried: the more specific first. */
const kinds = {
  dependencyCheck: {
    tool: 'Dependency-Check',
    names: [],
    sharedNames: ['*.xml'],
    content: /[<:]suppressions\s[^<>]{0,2000}(dependency-suppression|OWASP_Dependency_Check_Suppression)/,
    reach: 'project',
    hasExpiry: true,
    hasScope: true,
  },
  openVex: {
    tool: 'OpenVEX',
    names: ['*openvex.json'],
    sharedNames: ['*.json', '*.vex', '*.openvex'],
    content: /"@context"\s*:\s*"[^"]{0,12}openvex\.dev/,
    reach: 'below',
    hasScope: true,
  },
  pnpmManifest: {
    tool: 'pnpm',
    names: [],
    sharedNames: ['package.json'],
    content: /"auditConfig"\s*:/,
    reach: 'below',
    ecosystem: 'npm',
  },
  pnpmWorkspace: {
    tool: 'pnpm',
    names: [],
    sharedNames: ['pnpm-workspace.yaml'],
    content: /^["']?audit(Config)?["']? *:/m,
    reach: 'below',
    ecosystem: 'npm',
  },
  osvScanner: {
    tool: 'OSV-Scanner',
    names: ['*osv-scanner.toml'],
    content: /^[[ \t]*(IgnoredVulns|PackageOverrides) *[\]=]/im,
    reach: 'folder',
    hasExpiry: true,
  },
  cargoAudit: {
    tool: 'cargo-audit',
    names: ['.cargo/audit.toml'],
    sharedNames: ['audit.toml'],
    content: /^[ \t]*\[advisories\]/m,
    reach: 'below',
    ecosystem: 'crates.io',
  },
  trivyYaml: {
    tool: 'Trivy',
    names: ['*trivyignore.yaml', '*trivyignore.yml'],
    content: /^vulnerabilities *:/m,
    reach: 'below',
    hasExpiry: true,
    hasScope: true,
  },
  grype: {
    tool: 'Grype',
    names: ['*.grype.yaml', '*.grype.yml', '.grype/config.yaml'],
    sharedNames: ['grype.yaml', 'grype.yml'],
    content: /^[-{ ]*(vulnerability|fix-state|package) *:/m,
    reach: 'below',
    hasScope: true,
  },
  snyk: {
    tool: 'Snyk',
    names: ['.snyk'],
    content: /^version: *['"]?v1\b|^ +['"]?(SNYK-|npm:)/m,
    reach: 'below',
    hasExpiry: true,
    hasScope: true,
  },
  bundlerAudit: {
    tool: 'bundler-audit',
    names: ['.bundler-audit.yml', '.bundler-audit.yaml'],
    content: /^ignore *:/m,
    reach: 'below',
    ecosystem: 'RubyGems',
  },
  trivy: {
    tool: 'Trivy',
    names: ['*.trivyignore'],
    content: /^[ \t]*(CVE|GHSA|GO|PYSEC|RUSTSEC)-[\w-]+([ \t]+\w+:\S+){0,9}[ \t]*(#|$)/im,
    reach: 'below',
    hasExpiry: true,
  },
} satisfies Record<string, Kind>;

export type IgnoreFormatName = keyof typeof kinds;

export const KINDS: Record<IgnoreFormatName, Kind> = kinds;

const FORMAT_NAMES = Object.keys(kinds).filter((name): name is IgnoreFormatName => name in kinds);

const kindNames = ({ names, sharedNames = [] }: Kind): string[] => [...names, ...sharedNames];

/** Every name that an ignore file may have. */
export const CANDIDATE_NAMES = Object.values(KINDS).flatMap(kindNames);

/** Those of the files that cover nothing outside their own folder. */
export const FOLDER_NAMES = Object.values(KINDS)
  .filter((kind) => kind.reach !== 'project' && kind !== KINDS.openVex)
  .flatMap(kindNames);

export function hasName(file: string, names: readonly string[] = []): boolean {
  const path = `/${file.replaceAll('\\', '/').toLowerCase()}`;
  return names.some((name) => path.endsWith(name.startsWith('*') ? name.slice(1) : `/${name}`));
}

/** The format of a file that was found by searching, if it is an ignore file. */
export function formatOfFound(file: string, text: string): IgnoreFormatName | undefined {
  return FORMAT_NAMES.find((format) => {
    const { names, sharedNames, content } = KINDS[format];
    return hasName(file, names) || (hasName(file, sharedNames) && content.test(text));
  });
}

/** The format of a file that the user named, which may be called anything. */
export function formatOfNamed(file: string, text: string): IgnoreFormatName | undefined {
  return (
    formatOfFound(file, text) ??
    (['pnpmManifest', 'pnpmWorkspace'] as const).find((format) => hasName(file, KINDS[format].sharedNames)) ??
    FORMAT_NAMES.find((format) => KINDS[format].content.test(text))
  );
}
