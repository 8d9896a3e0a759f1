import { parseJson } from '../../syntax/json';
import { copySpan, itemsAt, nodeAt, stringAt, type SyntaxNode, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import type { Readers } from '../ecosystem';
import { readPackageSwift, readXcodeProject } from './manifests';
import type { SWIFT_META } from './meta';
import { isLocalPath, swiftIdentity, swiftPackageName } from './names';

export const SWIFT_READERS: Readers<typeof SWIFT_META> = {
  'Package.swift': readPackageSwift,
  'Package.resolved': readPackageResolved,
  'project.pbxproj': readXcodeProject,
};

function readPackageResolved(text: string): Listing {
  const root = parseJson(text);
  // Version 1 has them below `object`.
  const pins = nodeAt(root, 'pins') ?? nodeAt(root, 'object', 'pins');
  if (pins?.kind !== 'list') {
    throw notThisFormat('a SwiftPM lockfile', 'list of "pins"');
  }
  return { entries: itemsAt(pins).map(readPin) };
}

function readPin(pin: SyntaxNode): Entry {
  const [url, identity] = [
    ['location', 'repositoryURL'],
    ['identity', 'package'],
  ].map((keys) => keys.map((key) => textAt(pin, key)).find((found) => found?.value));
  const written = url ?? identity;
  if (!written) {
    throw notThisFormat('a SwiftPM lockfile', '"location" in one of its pins');
  }
  return {
    name: swiftPackageName(written.value),
    // A pin on a branch or a commit has none.
    version: stringAt(pin, 'state', 'version') ?? null,
    span: copySpan(written),
    // OSV knows a package by its URL, and one from a registry has none.
    source: !url ? 'remote' : isLocalPath(url.value) ? 'workspace' : 'registry',
    keys: [directKey('', swiftIdentity(written.value))],
  };
}
