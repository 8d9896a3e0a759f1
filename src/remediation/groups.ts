import type { RatedFinding } from '../model/findings';
import { distinctBy, indexBy } from '../base/lists';
import { packageNameKey } from '../ecosystems/names';
import { declarationKey, type Installation, type Installations } from './installation';
import type { VulnerablePackage } from './vulnerabilities';

export interface Installed extends VulnerablePackage {
  /** Missing if no local dependency file has the package. */
  readonly installation?: Installation;
}

/** Packages that must get one version, as they take it from one place. Usually it is a single package. */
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
  const installed = packages.flatMap((findings): Installed[] => {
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
  const keysOf = ({ installation, name, version }: Installed): string[] =>
    installation
      ? [
          ...declaredPlaces(installation).map((file) => [file, name, version].join('\n')),
          ...installation.declarations.flatMap((each) => declarationKey(each) ?? []),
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

/** A .NET project can have two lockfiles, and shares its packages with the projects that reference it. */
function declaredPlaces({ source, members, references }: Installation): string[] {
  const projects = source.content.ecosystem === 'NuGet' ? members.map(({ manifest }) => manifest.file) : [];
  return [source.file, ...projects, ...references];
}

function packagesSharingVersion(
  members: PackageGroup['packages'],
  installations: Installations,
): VulnerablePackage[] {
  const [{ ecosystem, version }] = members;
  const names = new Set(members.map(({ name }) => packageNameKey(ecosystem, name)));
  const declarations = members.flatMap(({ installation }) => installation?.declarations ?? []);
  const users = distinctBy(declarations, (each) => declarationKey(each) ?? '')
    .flatMap((declaration) => installations.usersOf(declaration))
    .map(({ dependency }) => dependency.name)
    .filter((name) => !names.has(packageNameKey(ecosystem, name)));
  return [...new Set(users)].map((name) => ({ ecosystem, name, version, findings: [] }));
}
