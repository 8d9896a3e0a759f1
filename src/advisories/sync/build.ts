import fs from 'node:fs';
import path from 'node:path';
import { withoutSuffix } from '../../model/advisory';
import { LensError } from '../../base/errors';
import type { EcosystemName } from '../../model/findings';
import { OsvRecordSchema } from '../../model/osvRecord';
import { decodeText } from '../../base/text';
import { isObject, parseOrUndefined, validate } from '../../base/validate';
import { packageNameKey } from '../../ecosystems/names';
import { AdvisoryWriter, type WriteTotals } from '../database/writer';
import { explainStorage } from '../../platform/storage/storageErrors';
import { type FileBatch, readZip } from './zip';

export interface DatabaseBuildRequest {
  readonly ecosystem: EcosystemName;
  /** The database to make, or a copy of the current one to add to. */
  readonly file: string;
  /** A zip file, or JSON files with one record each. */
  readonly input: string | readonly string[];
  /** Names the input in an error. */
  readonly label: string;
  /** Shared memory, set to 1 to cancel. A thread that is ended by force would leave its file open. */
  readonly stop: Int32Array;
}

const PROGRESS_MS = 100;

/** One bad record fails the whole import: a database that lacks it would call its package clean. */
export async function buildDatabase(
  request: DatabaseBuildRequest,
  emit: (share: number) => void,
): Promise<WriteTotals> {
  let writer: AdvisoryWriter | undefined;
  try {
    writer = new AdvisoryWriter(request.file);
    await addRecords(writer, request, emit);
    return writer.finish();
  } catch (error) {
    throw explainStorage(error, path.dirname(request.file));
  } finally {
    writer?.close();
  }
}

async function addRecords(
  writer: AdvisoryWriter,
  { ecosystem, input, label, stop }: DatabaseBuildRequest,
  emit: (share: number) => void,
): Promise<void> {
  const isZip = typeof input === 'string';
  let namesEcosystem = false;
  let reportedAt = 0;
  for await (const { files, share } of isZip ? readZip(input, label) : readFiles(input)) {
    if (Atomics.load(stop, 0) === 1) {
      throw new Error('The import was cancelled.');
    }
    if (Date.now() - reportedAt > PROGRESS_MS) {
      reportedAt = Date.now();
      emit(share);
    }
    for (const { name, bytes } of files.filter((file) => isRecordFile(file.name))) {
      const record = parseOrUndefined(decodeText(bytes));
      const failure = `${label} was refused: ${name} is not an OSV record`;
      const advisory = validate(OsvRecordSchema, record, 'bad-input', failure);
      const names = advisory.affected
        .filter((entry) => withoutSuffix(entry.ecosystem) === ecosystem)
        .map((entry) => packageNameKey(ecosystem, entry.name));
      namesEcosystem ||= names.length > 0;
      writer.add(advisory, modifiedAt(record), advisory.withdrawn ? [] : names);
    }
  }
  if (isZip && !namesEcosystem) {
    throw new LensError('bad-input', `${label} was refused: it has no advisories for ${ecosystem}.`);
  }
}

/** macOS adds a `._` file beside each file that it packs. */
function isRecordFile(name: string): boolean {
  return name.endsWith('.json') && !/(?:^|\/)\._/.test(name);
}

function* readFiles(files: readonly string[]): Generator<FileBatch> {
  for (const [at, file] of files.entries()) {
    yield { files: [{ name: path.basename(file), bytes: fs.readFileSync(file) }], share: at / files.length };
  }
}

function modifiedAt(record: unknown): number | null {
  return (isObject(record) && typeof record.modified === 'string' && Date.parse(record.modified)) || null;
}
