import { ECOSYSTEM_NAMES } from '../../ecosystems';
import type { EcosystemName } from '../../model/findings';
import { InventoryReader } from '../../inventory/inventory';
import { findDependencyFiles } from '../../inventory/paths';

export interface ProjectFolder {
  readonly path: string;
  readonly exclude?: readonly string[];
}

/** The ecosystems of the dependency files below these folders. An SBOM counts for those of its packages. */
export async function findEcosystems(folders: readonly ProjectFolder[]): Promise<EcosystemName[]> {
  const used = new Set<string | null>();
  for (const { path, exclude } of folders) {
    const found = await findDependencyFiles([path], exclude);
    const { files, packages } = await new InventoryReader([path]).read(found.files.map(({ file }) => file));
    const readable = files.filter(({ status }) => status !== 'unsupported');
    [...readable, ...packages].forEach(({ ecosystem }) => used.add(ecosystem));
  }
  return ECOSYSTEM_NAMES.filter((ecosystem) => used.has(ecosystem));
}
