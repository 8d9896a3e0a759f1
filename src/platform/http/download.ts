import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { LensError } from '../../base/errors';
import { decodeText } from '../../base/text';
import { refuseWebPage } from './reply';

const MAX_DOWNLOAD_BYTES = 8 * 2 ** 30;

/** Saves a download as it arrives. @param onBytes Gets the size of each chunk. */
export async function saveDownload(
  sender: string,
  chunks: AsyncIterable<Uint8Array>,
  file: string,
  onBytes?: (bytes: number) => void,
): Promise<void> {
  async function* watched(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of chunks) {
      if (size === 0) {
        refuseWebPage(sender, decodeText(chunk.subarray(0, 256)));
      }
      size += chunk.length;
      if (size > MAX_DOWNLOAD_BYTES) {
        throw new LensError(
          'limit',
          `${sender} sent a file over the limit of ${MAX_DOWNLOAD_BYTES / 2 ** 30} GiB.`,
        );
      }
      onBytes?.(chunk.length);
      yield chunk;
    }
  }
  await pipeline(watched, fs.createWriteStream(file));
}
