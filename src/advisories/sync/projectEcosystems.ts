import { isDependencyFile } from '../../ecosystems/dependencyFiles';
import { type Ecosystem, ECOSYSTEMS } from '../../model/findings';
import { InventoryReader } from '../../inventory/inventory';
import { findFiles } from '../../workspace/findFiles';

export interface ProjectFolder {
  readonly path: string;
  readonly exclude?: readonly string[];
}

/** The ecosystems of the dependency files below these folders. An SBOM counts for those of its packages. */
export async function findEcosystems(folders: readonly ProjectFolder[]): Promise<Ecosystem[]> {
  const used = new Set<string | null>();
  for (const { path, exclude } of folders) {
    const found = await findFiles([path], isDependencyFile, { exclude });
    const { files, packages } = await new InventoryReader([path]).read(found.files.map(({ file }) => file));
    const readable = files.filter(({ status }) => status !== 'unsupported');
    [...readable, ...packages].forEach(({ ecosystem }) => used.add(ecosystem));
  }
  return ECOSYSTEMS.filter((ecosystem) => used.has(ecosystem));
}
