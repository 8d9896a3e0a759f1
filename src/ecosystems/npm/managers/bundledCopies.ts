import { readdir } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import { parseOrUndefined } from '../../../base/validate';
import type { BundledCopy, TrialContext } from '../../trialTool';

const BundleSchema = v.fallback(v.union([v.boolean(), v.array(v.unknown())]), false);
const InstalledSchema = v.object({
  name: v.string(),
  version: v.string(),
  bundleDependencies: BundleSchema,
  bundledDependencies: BundleSchema,
});

/** The packages that an install has left inside one that bundles its dependencies. */
export async function listInstalledBundles({ copy, folder, members }: TrialContext): Promise<BundledCopy[]> {
  const found: BundledCopy[] = [];
  const visit = async (modules: string, parent: string | undefined): Promise<void> => {
    const entries = await readdir(copy.pathTo(modules), { withFileTypes: true }).catch(() => []);
    for (const entry of entries.filter((each) => each.isDirectory())) {
      const installed = path.join(modules, entry.name);
      if (entry.name.startsWith('@')) {
        await visit(installed, parent);
        continue;
      }
      const manifest = parseOrUndefined((await copy.read(path.join(installed, 'package.json'))) ?? '');
      const { success, output } = v.safeParse(InstalledSchema, manifest);
      if (success && parent !== undefined) {
        found.push({ name: output.name, version: output.version, parent });
      }
      const isBundling =
        success &&
        [output.bundleDependencies, output.bundledDependencies].flat().some((each) => each !== false);
      await visit(path.join(installed, 'node_modules'), parent ?? (isBundling ? output.name : undefined));
    }
  };
  for (const each of new Set([folder, ...members.map(({ file }) => path.dirname(file))])) {
    await visit(path.join(each, 'node_modules'), undefined);
  }
  return found;
}
