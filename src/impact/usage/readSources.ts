import { closeSync, constants, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../base/errors';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { findEcosystem } from '../../ecosystems';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import {
  type CreateReader,
  type SourceFacts,
  type SourceSearch,
  wordFinder,
} from '../../syntax/source/facts';
import { createGoReader } from '../../syntax/source/go';
import { createJavaScriptReader } from '../../syntax/source/javascript';
import { createJvmReader } from '../../syntax/source/jvm';
import { findScriptLanguage, type SourceLanguage } from '../../syntax/source/languages';
import { ParseTimeout, SourceParser } from '../../syntax/source/parser';
import { createPythonReader } from '../../syntax/source/python';
import { createRustReader } from '../../syntax/source/rust';
import type { ProjectSources } from './sourceFiles';

const MAX_PARSED_BYTES = 2 * MIB;

/** A name that lies across two parts of a large file is whole in the second. */
const OVERLAP_BYTES = 512;

const READERS: Record<SourceLanguage, CreateReader> = {
  javascript: createJavaScriptReader,
  python: createPythonReader,
  go: createGoReader,
  rust: createRustReader,
  jvm: createJvmReader,
};

export interface SourceRequest extends ProjectSources {
  readonly ecosystem: string | null;
  readonly search: SourceSearch;
  /** The folder of tree-sitter's `.wasm` files. */
  readonly grammars: string;
}

/** Gives the files that have anything to tell. It blocks, so it belongs on a worker thread. */
export async function readSources(request: SourceRequest): Promise<Map<string, SourceFacts>> {
  const { ecosystem, search, sources, others, grammars } = request;
  const found = new Map<string, SourceFacts>();
  const rules = await findEcosystem(ecosystem)?.source?.();
  if (!rules) {
    return found;
  }
  const readSource = READERS[rules.language](search, new SourceParser(grammars));
  const findWords = wordFinder(search);
  const buffer = Buffer.allocUnsafe(MAX_PARSED_BYTES + 1);

  const read = async (file: string, descriptor: number, isSource: boolean): Promise<SourceFacts> => {
    const readAt = (position: number): Buffer =>
      buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, position));
    let bytes = readAt(0);
    const text = decodeText(bytes);
    const language = isSource ? rules.language : findScriptLanguage(text);
    if (!language && text.includes('\0')) {
      return { uses: [], mentions: [] };
    }
    if (bytes.length > MAX_PARSED_BYTES) {
      const mentions = new Set(findWords(text));
      for (let position = 0; bytes.length > MAX_PARSED_BYTES;) {
        bytes = readAt((position += MAX_PARSED_BYTES - OVERLAP_BYTES));
        // Names are ASCII, so this finds them in UTF-16 too.
        findWords(bytes.toString('latin1').replaceAll('\0', '')).forEach((word) => mentions.add(word));
      }
      return { uses: [], mentions: [...mentions] };
    }
    if (language === rules.language) {
      return readSource(text, file);
    }
    const isManifest = kindOfFile(file)?.ecosystem === ecosystem;
    // A tool's settings are named after it, as `.eslintrc` is.
    const settings = isManifest
      ? (rules.readSettings?.(file, text) ?? '')
      : `${path.basename(file).replace(/rc\b/, '')}\n${text}`;
    return { uses: [], mentions: findWords(settings) };
  };

  for (const [at, file] of [...sources, ...others].entries()) {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
      const facts = await read(file, descriptor, at < sources.length);
      if (facts.uses.length > 0 || facts.mentions.length > 0 || facts.doubt) {
        found.set(file, facts);
      }
    } catch (error) {
      // One that names another file is about a grammar.
      const isFileError =
        error instanceof Error && 'syscall' in error && (!('path' in error) || error.path === file);
      if (!isFileError && !(error instanceof ParseTimeout || error instanceof RangeError)) {
        throw error;
      }
      if (errorCode(error) !== 'ENOENT') {
        found.set(file, { uses: [], mentions: [], doubt: 'unread' });
      }
    } finally {
      if (descriptor !== undefined) {
        closeSync(descriptor);
      }
    }
  }
  return found;
}
