import path from 'node:path';
import { purlLibrary } from '../base/lazyLibraries';
import { packageNameKey } from '../ecosystems/names';
import { packageOfPurl, packageUrl } from '../ecosystems/purl';
import type { LocatedFinding } from '../model/findings';
import { showPathFrom } from '../workspace/paths';
import { findingFiles } from './scanners';

// In OpenVEX the product is the user's application, and the vulnerable library is its subcomponent.

const GENERIC = 'pkg:generic/';

/** The folder of the finding's project, from the document's. Null for a finding in no local file. */
function projectFolder(finding: LocatedFinding, home: string): string | null {
  const [file] = findingFiles(finding);
  return finding.file && file ? showPathFrom(home)(path.dirname(file)) : null;
}

/**
 * The package URL of the application that has this finding. One with no name is known by its folder.
 * @param home The folder that the document describes.
 */
export function applicationUrl(finding: LocatedFinding, home: string): string {
  const { projectName: name, ecosystem } = finding;
  const { PackageURL } = purlLibrary();
  const folder = projectFolder(finding, home) || undefined;
  return (
    (name ? packageUrl({ name, ecosystem }) : undefined) ??
    new PackageURL(
      'generic',
      undefined,
      path.basename(home) || 'project',
      undefined,
      undefined,
      folder,
    ).toString()
  );
}

/** False if the product is another application. An image may hold any of them. */
export function isApplication(product: string, finding: LocatedFinding, home: string): boolean {
  const { name = '', ecosystem } = packageOfPurl(product) ?? {};
  const { projectName } = finding;
  const folder = projectFolder(finding, home);
  const isGeneric = product.startsWith(GENERIC);
  if (!name || folder === null || !(isGeneric || ecosystem)) {
    return true;
  }
  const subpath = isGeneric ? purlLibrary().PackageURL.fromString(product).subpath : undefined;
  if (subpath) {
    return subpath === folder;
  }
  if (!projectName) {
    return folder === '' || projectName === undefined;
  }
  const isSame = packageNameKey(finding.ecosystem, name) === packageNameKey(finding.ecosystem, projectName);
  return isSame || (isGeneric && folder === '' && name === path.basename(home));
}
