import path from 'node:path';
import { ROOT } from './temp';

/**
 * Records what the extension host tells the window, most of which no API reads back: notifications, status items,
 * rows, mementos, and a webview's page and messages. It encodes all of them with `JSON.stringify`.
 * @param isPrivate Marks a text that is left out when the extension itself encodes it, as that is no message.
 */
export function recordMessages(isPrivate?: (json: string) => boolean) {
  const messages: string[] = [];
  const { stringify } = JSON;
  const isOwnCall = () => new Error().stack.split('\n')[3].includes(path.join(ROOT, 'dist'));
  JSON.stringify = (...args) => {
    const json = stringify(...args);
    if (json && !(isPrivate?.(json) && isOwnCall())) {
      messages.push(json);
    }
    return json;
  };
  return { messages, stop: () => void (JSON.stringify = stringify) };
}

/** A notification starts with its severity, and names its source. */
export const isNotification = (message: string) => /^\[\d,".*"label":"CVE Lens"/.test(message);
