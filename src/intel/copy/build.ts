import fs from 'node:fs';
import { LensError } from '../../core/errors';
import { count } from '../../core/wording';
import { generationFile } from '../../store/copy/manifest';
import { type Dates, noteDates } from '../../store/copy/pack';
import { CopyWriter } from '../../store/copy/writer';
import { type FeedInput, feedLines, type Observer } from './feedLines';
import { packAll } from './packAll';
import { Skipped } from './skipped';
import { explainStorage } from './storageErrors';
import { type InputFile, unpack, wholeLines } from './unpack';

export interface BuildOrder {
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
  readonly warnings: string[];
}

const PROGRESS_MS = 100;

/** The job that writes a generation's database. Other threads parse and compress for it. */
export async function buildCopy(order: BuildOrder, emit: (progress: BuildProgress) => void): Promise<Built> {
  const file = generationFile(order.home, order.generation, 'db');
  let writer: CopyWriter | undefined;
  try {
    writer = new CopyWriter(file);
    return { ...(await fill(writer, file, order, emit)), bytes: fs.statSync(file).size };
  } catch (error) {
    throw explainStorage(error, order.home);
  } finally {
    writer?.close();
  }
}

async function fill(
  writer: CopyWriter,
  file: string,
  { home, input, workerScript, stop }: BuildOrder,
  emit: (progress: BuildProgress) => void,
): Promise<Omit<Built, 'bytes'>> {
  const name = input.kind === 'bulk' ? input.name : "NVD's data";
  const warnings: string[] = [];
  let reportedAt = 0;
  const observer: Observer = {
    onWarning: (sentence) => warnings.push(sentence),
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
  const pieces = input.kind === 'bulk' ? bulkLines(input, observer) : feedLines(home, input, observer);

  const skipped = new Skipped(name, 'line');
  const dates: Dates = {};
  let lines = 0;
  await packAll(pieces, workerScript, (batch) => {
    batch.blocks.forEach((block) => writer.add(block));
    batch.badLines.forEach(({ line, problem }) => skipped.add(lines + line, problem, writer.added));
    lines += batch.lineCount;
    noteDates(dates, batch);
  });
  skipped.refuseIfMostly(writer.added);
  if (writer.added === 0) {
    throw new LensError('bad-input', `${name} was refused: it is empty.`);
  }

  const total = await finish(writer, file);
  warnings.push(...skipped.sentences());
  if (input.kind === 'bulk' && total < writer.added) {
    warnings.push(
      `${name} has ${count(writer.added - total, 'repeated id')}. The last line for an id counts.`,
    );
  }
  return { ...dates, count: total, warnings };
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
