import { LRUCache } from 'lru-cache';
import { LensError } from '../base/errors';
import { canonicalId } from '../model/ids';
import { decodeText } from '../base/text';
import { type IdIndex, indexIds } from './idIndex';
import { type IgnoreFormatName, formatOfNamed } from './kinds';
import type { ObjectReader } from '../workspace/git';

/** A version is needed again as the parent of the next ones. */
const RECENT_VERSIONS = 16;

/** The committed versions of one ignore file. */
export class FileVersions {
  private readonly recent = new LRUCache<string, readonly string[]>({ max: RECENT_VERSIONS });
  private lastParsed: IdIndex | undefined;

  /** @param path Its path now, at which it has this format. */
  constructor(
    private readonly objects: ObjectReader,
    private readonly path: string,
    private readonly format: IgnoreFormatName,
  ) {}

  /** The ids that are entries in a version. Undefined if the clone doesn't hold it. */
  async ids(blob: string, path: string): Promise<readonly string[] | undefined> {
    const text = this.recent.has(blob) ? undefined : await this.text(blob);
    if (text !== undefined) {
      const format = path === this.path ? this.format : (formatOfNamed(path, text) ?? this.format);
      this.recent.set(blob, this.idsIn(text, format));
    }
    return this.recent.get(blob);
  }

  /** A commit at the edge of a shallow clone names a parent, but shows none in the log. */
  async hasParent(commit: string): Promise<boolean> {
    return /^tree \w+\nparent /.test((await this.text(commit)) ?? '');
  }

  private async text(object: string): Promise<string | undefined> {
    const bytes = await this.objects.read(object);
    return bytes && decodeText(bytes);
  }

  private idsIn(text: string, format: IgnoreFormatName): string[] {
    try {
      this.lastParsed = indexIds({ format, text }, this.lastParsed);
      return this.lastParsed.ids.map(({ id }) => id);
    } catch (error) {
      if (!(error instanceof LensError)) {
        throw error;
      }
      return idsInBrokenText(text);
    }
  }
}

/** The version was committed broken. Whole words outside its comments and notes are the best evidence. */
function idsInBrokenText(text: string): string[] {
  const code = text.replace(/<!--[^]*?(-->|$)|<notes>[^]*?(<\/notes>|$)|(#|\b(reason|statement)\b).*/g, '');
  return (code.match(/\w[\w.:-]*/g) ?? []).map((word) => canonicalId(word.replace(/[.:]$/, '')));
}
