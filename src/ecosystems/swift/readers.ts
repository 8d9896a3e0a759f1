import { parseJson } from '../../syntax/json';
import { copySpan, itemsAt, nodeAt, stringAt, type SyntaxNode, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing, notThisFormat } from '../dependency';
import type { Readers } from '../ecosystem';
import { spanAt, withoutComments } from '../lines';
import type { SWIFT_META } from './meta';
import { swiftIdentity, swiftPackageName } from './names';

export const SWIFT_READERS: Readers<typeof SWIFT_META> = {
  'Package.swift': readPackageSwift,
  'Package.resolved': readPackageResolved,
};

const LOCAL_PATH = /^(?:file:|[./~]|[a-z]:[\\/])/i;

/** The URL of a `.package(…)`, and its other arguments up to the first bracket that closes. */
const DEPENDENCY = /(\.package\s*\(\s*(?:name:\s*"[^"]*"\s*,\s*)?url:\s*")([^"\\]+)"([^)]{0,500})/gi;
const VERSION = /(?<=")\d+\.\d+[\w.+-]*(?=")/;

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
    source: !url ? 'remote' : LOCAL_PATH.test(url.value) ? 'workspace' : 'registry',
    keys: [directKey('', swiftIdentity(written.value))],
  };
}

/** The file is a program, so this finds only the dependencies whose URL is written out. */
function readPackageSwift(saved: string): Listing {
  const text = withoutComments(saved, /\/\/.*|\/\*[^]*?(?:\*\/|$)/);
  if (!/\bpackage/i.test(text)) {
    throw notThisFormat('a SwiftPM manifest', '"Package"');
  }
  const entries = [...text.matchAll(DEPENDENCY)].map(
    ({ 1: opening = '', 2: url = '', 3: rest = '', index }): Entry => {
      const span = spanAt(index + opening.length, url);
      const version = /\b(?:branch|revision)\b/.test(rest) ? null : VERSION.exec(rest);
      return {
        name: swiftPackageName(url),
        version: version && /\bexact\b/.test(rest) ? version[0] : null,
        span,
        source: LOCAL_PATH.test(url) ? 'workspace' : 'registry',
        requirement: version
          ? { value: version[0], ...spanAt(span.end + 1 + version.index, version[0]) }
          : undefined,
        keys: [swiftIdentity(url)],
      };
    },
  );
  return { entries, projectName: /\bPackage\s*\(\s*name:\s*"([^"]+)"/.exec(text)?.[1] };
}
