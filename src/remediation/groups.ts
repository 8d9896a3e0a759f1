import { uniqBy } from 'es-toolkit';
import type { RatedFinding } from '../model/findings';
import { indexBy } from '../base/lists';
import type { Dependency } from '../ecosystems/dependency';
import { packageNameKey } from '../ecosystems/names';
import { declarationKey, type Installations, type LocalPackage } from './installation';
import type { KnownVulnerability, VulnerabilityFinder, VulnerablePackage } from './vulnerabilities';

export interface Installed extends VulnerablePackage {
  /** Missing if no local dependency file has the package. */
  readonly installation?: LocalPackage;
  /** It was taken out of its group, as the others don't have its new version. */
  readonly isApart?: boolean;
}

/** Packages that must get one version, as they take it from one place or are released together. */
export interface PackageGroup {
  /** Worst first. */
  readonly packages: readonly [Installed, ...Installed[]];
  /** The packages without findings that take their version from the same place. */
  readonly otherPackages: readonly VulnerablePackage[];
}

/** The findings on each version of each package in each place, in the order of their first. */
export function byPackage(findings: readonly RatedFinding[]): RatedFinding[][] {
  const keyOf = ({ file, assetName, displayPath, packageName, ecosystem, version }: RatedFinding): string =>
    [
      file ?? `${assetName ?? ''} ${displayPath ?? ''}`,
      ecosystem,
      packageNameKey(ecosystem, packageName ?? ''),
      version,
    ].join('\n');
  return [...indexBy(findings, (finding) => [keyOf(finding)]).values()];
}

/** @param packages The findings of each, worst first. */
export function groupByDeclaration(
  packages: readonly RatedFinding[][],
  installations: Installations,
): PackageGroup[] {
  const vulnerable = packages.flatMap((findings): Installed[] => {
    const { ecosystem, file, version, packageName: reported } = findings[0] ?? {};
    if (!ecosystem || !reported) {
      return [];
    }
    const installation = file ? installations.find(file, reported, version ?? null) : undefined;
    const [entry] = installation?.entries ?? [];
    return [
      {
        ecosystem,
        name: entry?.name ?? reported,
        version: version ?? entry?.version ?? null,
        findings,
        installation,
      },
    ];
  });
  const installed = [...vulnerable, ...listReleasedWith(vulnerable, installations)];
  const keysOf = ({ installation, name, version }: Installed): string[] =>
    installation
      ? [
          [installation.source.file, name, version].join('\n'),
          ...(installation.manager.stepKeys?.(installation, name, version) ?? []),
          ...installation.declarations.flatMap((each) => declarationKey(each.dependency) ?? []),
          ...installation.entries.flatMap((entry) => releaseKey(installation, entry) ?? []),
        ]
      : [];
  const byKey = indexBy(installed, keysOf);
  const grouped = new Set<Installed>();
  return installed.flatMap((first): PackageGroup[] => {
    if (grouped.has(first)) {
      return [];
    }
    const joined = new Set([first]);
    for (const member of joined) {
      grouped.add(member);
      for (const key of keysOf(member)) {
        byKey.get(key)?.forEach((other) => joined.add(other));
        byKey.delete(key);
      }
    }
    const members: PackageGroup['packages'] = [first, ...[...joined].slice(1)];
    return [{ packages: members, otherPackages: packagesSharingVersion(members, installations) }];
  });
}

function releaseKey({ manager, source }: LocalPackage, entry: Dependency): string | undefined {
  const key = entry.source === 'registry' ? manager.releaseKey?.(entry) : undefined;
  return key && `${source.file}\n${key}`;
}

/** The packages without findings that are released together with these. */
function listReleasedWith(vulnerable: readonly Installed[], installations: Installations): Installed[] {
  const local = vulnerable.flatMap(({ installation }) =>
    installation?.manager.releaseKey ? installation : [],
  );
  const known = new Set(local.flatMap(({ entries }) => entries));
  const keys = new Set(
    local.flatMap((each) => each.entries.flatMap((entry) => releaseKey(each, entry) ?? [])),
  );
  return uniqBy(local, ({ source }) => source.file).flatMap((each) =>
    each.owner.graph.nodes
      .filter(({ file }) => file === each.source.file)
      .filter((entry) => !known.has(entry) && keys.has(releaseKey(each, entry) ?? ''))
      .map(({ ecosystem, name, version }) => {
        const installation = installations.find(each.source.file, name, version);
        return { ecosystem, name, version, findings: [], installation };
      }),
  );
}

/** Undefined if none of the packages has a finding. */
export function regroup(
  packages: readonly Installed[],
  otherPackages: readonly VulnerablePackage[] = [],
): PackageGroup | undefined {
  const first = packages.find(({ findings }) => findings.length > 0);
  return first && { packages: [first, ...packages.filter((each) => each !== first)], otherPackages };
}

/** Whether packages of different names get the group's version. */
export function isShared({ packages, otherPackages }: PackageGroup): boolean {
  return [...packages, ...otherPackages].some(({ name }) => name !== packages[0].name);
}

/** A group in which these get a version of their own. */
export function takeApart(packages: readonly Installed[]): PackageGroup | undefined {
  return regroup(packages.map((each) => ({ ...each, isApart: true })));
}

export function findVulnerability(
  { packages }: PackageGroup,
  finding: RatedFinding,
  find: VulnerabilityFinder,
): KnownVulnerability | undefined {
  const owner = packages.find(({ findings }) => findings.includes(finding));
  return owner && find(owner).ofFindings.get(finding);
}

function packagesSharingVersion(
  members: PackageGroup['packages'],
  installations: Installations,
): VulnerablePackage[] {
  const [{ ecosystem, version }] = members;
  const names = new Set(members.map(({ name }) => packageNameKey(ecosystem, name)));
  const declarations = members.flatMap(({ installation }) => installation?.declarations ?? []);
  const users = uniqBy(declarations, (each) => declarationKey(each.dependency) ?? '')
    .flatMap((declaration) => installations.usersOf(declaration))
    .map(({ name }) => name)
    .filter((name) => !names.has(packageNameKey(ecosystem, name)));
  return [...new Set(users)].map((name) => ({ ecosystem, name, version, findings: [] }));
}
