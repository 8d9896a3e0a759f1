import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** UTF-8, or the UTF-16 that a byte order mark announces. The mark is dropped, as the editor drops it. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
