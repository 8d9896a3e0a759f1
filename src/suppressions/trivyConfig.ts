import path from 'node:path';
import { isKind } from '../base/errors';
import { MIB } from '../base/sizes';
import { stringAt } from '../syntax/tree';
import { parseYaml } from '../syntax/yaml';
import { withinTest } from '../workspace/paths';
import { findRepository } from '../workspace/git';
import { type IgnoreFileName, isTrivyConfig, readHead, TRIVY_CONFIG } from './ignoreFiles';

// Trivy's configuration can name any file in place of `.trivyignore`.

/**
 * The ignore file that a `trivy.yaml` names, whether or not it exists. One outside the repository is left
 * out, as a project must not make us read or write there.
 */
export function ignoreFileNamedIn(config: string, text: string): IgnoreFileName | undefined {
  const name = settingIn(text);
  const home = path.dirname(config);
  const file = name && path.resolve(home, name);
  return file && withinTest([findRepository(config) ?? home])(file)
    ? { file, home, format: /\.ya?ml$/.test(file) ? 'trivyYaml' : 'trivy' }
    : undefined;
}

/** The ignore files that the `trivy.yaml` files among these name, by their paths. */
export async function configuredIgnoreFiles(files: readonly string[]): Promise<Map<string, IgnoreFileName>> {
  const configured = new Map<string, IgnoreFileName>();
  for (const config of files.filter(isTrivyConfig)) {
    const named = ignoreFileNamedIn(config, await readHead(config, MIB));
    // Of several that share a file, the one nearest the top reaches furthest.
    const known = named && configured.get(named.file)?.home;
    if (named && (known === undefined || path.dirname(config).length < known.length)) {
      configured.set(named.file, named);
    }
  }
  return configured;
}

/** The one that Trivy reads when it runs in this folder, if its configuration there names any. */
export async function configuredIn(folder: string): Promise<IgnoreFileName | undefined> {
  const [named] = (await configuredIgnoreFiles([path.join(folder, TRIVY_CONFIG)])).values();
  return named;
}

/** A workflow or a Helm template can have the same name, and need not be valid YAML. */
function settingIn(text: string): string | undefined {
  try {
    return stringAt(parseYaml(text)[0], 'ignorefile');
  } catch (error) {
    if (!isKind(error, 'bad-input', 'limit')) {
      throw error;
    }
    return undefined;
  }
}
