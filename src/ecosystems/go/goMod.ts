import { LensError } from '../../base/errors';
import { type Entry, type Listing, type ListingProblem, notThisFormat } from '../dependency';
import { spanAt } from '../lines';
import type { ReadContext } from '../readContext';
import { includeProblem, tryParse } from '../relatedFiles';
import { type GoFile, parseGoFile, type Replacement, type RequiredModule, type Word } from './directives';
import { findGoWorkspace } from './goWork';
import { findVendorMismatches, VENDOR_LIST, type VendoredModule } from './vendorModules';

export function readGoMod(text: string, context: ReadContext): Listing {
  const goMod = parseGoFile(text, context.file);
  const { module, language, toolchain, required } = goMod;
  // What the file doesn't name is placed here.
  const anchor = language ?? module ?? required[0]?.name;
  if (!anchor || (!module && required.length === 0)) {
    throw notThisFormat('a Go module file', '"module" line');
  }
  const workspace = findGoWorkspace(context, anchor);
  const replace = (each: RequiredModule): Entry => {
    const [name, version] = [each.name.value, each.version.value];
    const [replacement] = [workspace.own, goMod.replacements, workspace.ofMembers].flatMap(
      (replacements) => replacements.get(`${name} ${version}`) ?? replacements.get(name) ?? [],
    );
    return workspace.modules.includes(name)
      ? localEntry(each.name)
      : requiredEntry(each, replacement, context.file);
  };
  const direct = required.map(replace);

  // From Go 1.17 on, this file lists every module that the build needs.
  const isPartial = language !== undefined && /^1\.(\d|1[0-6])(?!\d)/.test(language.value);
  const vendor = readVendorFolder(goMod, context, anchor);
  const isVendored = vendor.modules.length > 0 && vendor.problems.length === 0;
  // Go reads a file without a `go` line as one for 1.16.
  const sum = (isPartial || !language) && !isVendored ? context.read('go.sum') : undefined;
  const listed = new Set([
    ...required.map(({ name, version }) => `${name.value} ${version.value}`),
    ...direct.map(({ name, version }) => `${name} ${version}`),
  ]);
  const others = [...vendor.modules, ...modulesInSum(sum ?? '')]
    .filter(({ name, version }) => !listed.has(`${name} ${version}`) && listed.add(`${name} ${version}`))
    .map(({ name, version }) =>
      replace({ name: { ...anchor, value: name }, version: { ...anchor, value: version }, isIndirect: true }),
    )
    .map((entry) => (entry.span.start === anchor.start ? { ...entry, requirement: undefined } : entry));
  const hasUnlisted = isPartial || (!language && required.length > 0);
  return {
    entries: [...direct, ...others, ...standardLibrary(toolchain, language)],
    listsAll: !hasUnlisted || isVendored || coversRequired(sum, direct),
    projectName: module?.value,
    problems: [...workspace.problems, ...vendor.problems],
  };
}

function requiredEntry(
  { name, version, isIndirect }: RequiredModule,
  replacement: Replacement | undefined,
  file: string,
): Entry {
  if (!replacement) {
    return { ...moduleEntry(name.value, name, version), direct: !isIndirect };
  }
  if (!replacement.version) {
    return localEntry(name);
  }
  const entry =
    replacement.file === file
      ? moduleEntry(replacement.name.value, replacement.name, replacement.version)
      : moduleEntry(replacement.name.value, name, { ...replacement.version, file: replacement.file });
  return { ...entry, direct: !isIndirect, ...(entry.name !== name.value && { alias: name.value }) };
}

function localEntry({ value, start, end }: Word): Entry {
  return { name: value, version: null, span: { start, end }, source: 'workspace' };
}

/** Go builds from the `vendor` folder if there is one, so its versions count even where they are outdated. */
function readVendorFolder(
  goMod: GoFile,
  context: ReadContext,
  span: Word,
): { modules: readonly VendoredModule[]; problems: ListingProblem[] } {
  const file = 'vendor/modules.txt';
  const list = context.list('vendor').includes('modules.txt')
    ? tryParse(context, file, VENDOR_LIST)
    : undefined;
  if (list instanceof LensError) {
    return { modules: [], problems: [includeProblem(file, list, span)] };
  }
  // A workspace's list is for all its modules, and each of those names its own.
  if (!list || list.isForWorkspace) {
    return { modules: [], problems: [] };
  }
  const [name, ...others] = findVendorMismatches(goMod, list);
  const gap = { severity: 'warning', isUnread: true, command: 'go mod vendor', span } as const;
  return {
    modules: list.modules,
    problems: name ? [{ ...gap, code: 'vendor-outdated', name, others: others.length }] : [],
  };
}

/** Go records a checksum for each required module. A file that lacks one was not written for this `go.mod`. */
function coversRequired(sum: string | undefined, required: readonly Entry[]): boolean {
  const names = new Set(sum?.match(/^\S+/gm));
  return sum !== undefined && required.every(({ name, source }) => source !== 'registry' || names.has(name));
}

/** Those whose code was downloaded at some time. */
function modulesInSum(sum: string): { name: string; version: string }[] {
  return [...sum.matchAll(/^(\S+) (v[^\s/]+) /gm)].map(([, name = '', version = '']) => ({ name, version }));
}

function moduleEntry(name: string, { start, end }: Word, requirement: Word): Entry {
  const version = /^v?\d+\.\d+\.\d/.test(requirement.value) ? requirement.value : null;
  return { name, version, span: { start, end }, source: 'registry', requirement };
}

/**
 * Scanners and OSV call it `stdlib`. Only `toolchain` names its version. The `go` line is a minimum, and
 * serves only as the place for a scanner's findings.
 */
function standardLibrary(toolchain: Word | undefined, language: Word | undefined): Entry[] {
  const release = /^go(\d[\d.]*)/.exec(toolchain?.value ?? '')?.[1];
  if (toolchain && release) {
    return [
      moduleEntry('stdlib', toolchain, { value: release, ...spanAt(toolchain.start + 'go'.length, release) }),
    ];
  }
  return language
    ? [{ ...moduleEntry('stdlib', language, language), version: null, isDeclarationOnly: true }]
    : [];
}
