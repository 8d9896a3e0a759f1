import fs from 'node:fs';
import { LensError } from '../../base/errors';
import type { Problem } from '../../model/problems';
import { generationFile } from './store/manifest';
import { type Batch, type Dates, noteDates, packLines } from './store/pack';
import { CopyWriter } from './store/writer';
import { BadRecords } from './badRecords';
import { type FeedInput, feedLines, type Observer } from './feedLines';
import { packAll } from './packAll';
import { explainStorage } from '../../platform/storage/storageErrors';
import { type InputFile, unpack, wholeLines } from './unpack';

export interface CopyBuildRequest {
  readonly home: string;
  readonly generation: string;
  readonly input: FeedInput | ({ readonly kind: 'bulk' } & InputFile);
  readonly workerScript: string;
  /** Shared memory, set to 1 to cancel. A thread that is ended by force would leave its file open. */
  readonly stop: Int32Array;
}

export interface BuildProgress {
  readonly records: number;
  /** From 0 to 1. */
  readonly share: number;
}

export interface Built extends Dates {
  readonly count: number;
  readonly bytes: number;
  readonly problems: Problem[];
}

const PROGRESS_MS = 100;

/** The job that writes a generation's database. */
export async function buildCopy(
  request: CopyBuildRequest,
  emit: (progress: BuildProgress) => void,
): Promise<Built> {
  const file = generationFile(request.home, request.generation, 'db');
  let writer: CopyWriter | undefined;
  try {
    writer = new CopyWriter(file);
    return { ...(await fill(writer, file, request, emit)), bytes: fs.statSync(file).size };
  } catch (error) {
    throw explainStorage(error, request.home);
  } finally {
    writer?.close();
  }
}

async function fill(
  writer: CopyWriter,
  file: string,
  { home, input, workerScript, stop }: CopyBuildRequest,
  emit: (progress: BuildProgress) => void,
): Promise<Omit<Built, 'bytes'>> {
  const name = input.kind === 'bulk' ? input.name : "NVD's data";
  const problems: Problem[] = [];
  let reportedAt = 0;
  const observer: Observer = {
    onProblem: (problem) => problems.push(problem),
    onRead(share) {
      if (Atomics.load(stop, 0) === 1) {
        throw new Error('The import was cancelled.');
      }
      if (Date.now() - reportedAt > PROGRESS_MS) {
        reportedAt = Date.now();
        emit({ records: writer.added, share: Math.min(1, share) });
      }
    },
  };

  const bad = new BadRecords(name, 'line');
  const dates: Dates = {};
  let lines = 0;
  const write = (batch: Batch): void => {
    batch.blocks.forEach((block) => writer.add(block));
    batch.badLines.forEach(({ line, problem }) => bad.add(lines + line, problem, writer.added));
    lines += batch.lineCount;
    noteDates(dates, batch);
  };
  if (input.kind === 'bulk') {
    await packAll(bulkLines(input, observer), workerScript, write);
  } else {
    // Reading NVD's records is most of the work, so more threads would add memory and little speed.
    for await (const piece of feedLines(home, input, observer)) {
      write(packLines(piece));
    }
  }
  bad.refuseIfMostlyBad(writer.added);
  if (writer.added === 0) {
    throw new LensError('bad-input', `${name} was refused: it is empty.`);
  }

  const total = await finish(writer, file);
  problems.push(...bad.problems());
  if (input.kind === 'bulk' && total < writer.added) {
    problems.push({
      code: 'sync-repeated-ids',
      severity: 'warning',
      input: name,
      amount: writer.added - total,
    });
  }
  return { ...dates, count: total, problems };
}

/** The disk catches up while the indexes are sorted, which leaves little for the commit to wait for. */
async function finish(writer: CopyWriter, file: string): Promise<number> {
  const handle = await fs.promises.open(file, 'r+');
  const flushed = handle.sync();
  try {
    return writer.finish();
  } finally {
    await flushed.finally(() => handle.close());
  }
}

function bulkLines(file: InputFile, observer: Observer): AsyncIterable<Uint8Array> {
  const size = fs.existsSync(file.path) ? fs.statSync(file.path).size : 0;
  // A pipe has no size.
  return wholeLines(
    file.name,
    unpack(file, (bytes) => observer.onRead(size && bytes / size)),
  );
}
