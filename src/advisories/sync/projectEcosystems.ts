import { isDependencyFile } from '../../ecosystems/dependencyFiles';
import { ECOSYSTEM_NAMES } from '../../ecosystems';
import type { EcosystemName } from '../../model/findings';
import { isIncidentalFile, projectSourceTest } from '../../inventory/incidental';
import { InventoryReader } from '../../inventory/inventory';
import { findFiles } from '../../workspace/findFiles';

export interface ProjectFolder {
  readonly path: string;
  readonly exclude?: readonly string[];
}

/** The ecosystems of the dependency files below these folders. An SBOM counts for those of its packages. */
export async function findEcosystems(folders: readonly ProjectFolder[]): Promise<EcosystemName[]> {
  const used = new Set<string | null>();
  for (const { path, exclude } of folders) {
    const found = await findFiles([path], isDependencyFile, { exclude, isIncidental: isIncidentalFile });
    const all = found.files.map(({ file }) => file);
    const isSource = projectSourceTest(all);
    const { files, packages } = await new InventoryReader([path]).read(all.filter((file) => !isSource(file)));
    const readable = files.filter(({ status }) => status !== 'unsupported');
    [...readable, ...packages].forEach(({ ecosystem }) => used.add(ecosystem));
  }
  return ECOSYSTEM_NAMES.filter((ecosystem) => used.has(ecosystem));
}
