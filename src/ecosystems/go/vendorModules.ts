import { readLines } from '../lines';
import { Shared, type SharedParser } from '../readContext';
import { type GoFile, parseGoFile } from './directives';

export interface VendoredModule {
  /** As it is required and imported, whatever replaces it. */
  readonly name: string;
  readonly version: string;
  /** What follows `=>`: a module and its version, or a folder. */
  readonly replacement: string | undefined;
  /** `go.mod` requires it. */
  isExplicit: boolean;
  /** The import paths of its packages that the build or the tests need. */
  readonly packages: string[];
}

export interface VendorList {
  readonly modules: readonly VendoredModule[];
  /** `go work vendor` wrote it. */
  readonly isForWorkspace: boolean;
}

export const VENDOR_LIST: SharedParser<VendorList> = new Shared(parseVendorList);

/** Reads `vendor/modules.txt`. */
function parseVendorList(text: string): VendorList {
  const modules: VendoredModule[] = [];
  let current: VendoredModule | undefined;
  for (const { text: line } of readLines(text)) {
    if (line.startsWith('##')) {
      if (current && /\bexplicit\b/.test(line)) {
        current.isExplicit = true;
      }
    } else if (line.startsWith('#')) {
      const [, name, version, replacement] = /^# (\S+) (v\S+)(?: => (.+))?$/.exec(line) ?? [];
      current = name && version ? { name, version, replacement, isExplicit: false, packages: [] } : undefined;
      modules.push(...(current ? [current] : []));
    } else {
      current?.packages.push(line);
    }
  }
  return {
    // The list ends with the replacements that nothing uses.
    modules: modules.filter(({ isExplicit, packages }) => isExplicit || packages.length > 0),
    isForWorkspace: /^## workspace\b/.test(text),
  };
}

/** The modules on which the two files disagree. Go refuses to build from such a folder. */
export function findVendorMismatches(
  { required, replacements, language }: GoFile,
  { modules }: VendorList,
): string[] {
  const vendored = new Map(modules.map((each) => [each.name, each]));
  const wanted = new Map(required.map(({ name, version }) => [name.value, version.value]));
  // Before Go 1.14, the list had no marks, and left out a module that gave no package.
  const isOld = /^1\.(\d|1[0-3])(?!\d)/.test(language?.value ?? '1.0');
  const listsRequired = !isOld || modules.length === 0 || modules.some(({ isExplicit }) => isExplicit);
  const missing = listsRequired ? [...wanted.keys()].filter((name) => !vendored.has(name)) : [];
  const different = modules.filter(({ name, version, replacement, isExplicit }) => {
    const target = replacements.get(`${name} ${version}`) ?? replacements.get(name);
    const expected = target && [target.name.value, target.version?.value].filter(Boolean).join(' ');
    return (wanted.has(name) ? wanted.get(name) !== version : isExplicit) || expected !== replacement;
  });
  return [...missing, ...different.map(({ name }) => name)];
}

/**
 * The import paths of all that is compiled into a module's build or tests, apart from the standard library.
 * Undefined if the list does not agree with `go.mod`. Throws a `LensError` for a `go.mod` that is not valid.
 */
export function listVendoredPackages(goModText: string, listText: string): string[] | undefined {
  const list = parseVendorList(listText);
  const agrees = !list.isForWorkspace && findVendorMismatches(parseGoFile(goModText, ''), list).length === 0;
  return agrees ? list.modules.flatMap(({ packages }) => packages) : undefined;
}
