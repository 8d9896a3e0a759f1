import { LensError } from '../../core/errors';
import { canonicalId } from '../../core/ids';
import { decodeText } from '../../core/text';
import { FORMATS } from '../../project/suppressions/formats';
import { type FormatName, formatOfNamed } from '../../project/suppressions/kinds';
import { idOf } from '../../project/suppressions/read';
import type { ObjectReader } from './git';

/** The committed versions of one ignore file. */
export class Versions {
  private readonly known = new Map<string, ReadonlySet<string>>();

  /** @param path Its path now, at which it has this format. */
  constructor(
    private readonly objects: ObjectReader,
    private readonly path: string,
    private readonly format: FormatName,
  ) {}

  /** Undefined if the clone doesn't hold it. */
  async text(blob: string): Promise<string | undefined> {
    const bytes = await this.objects.read(blob);
    return bytes && decodeText(bytes);
  }

  /** The ids that are entries in a version. */
  async ids(blob: string, path: string): Promise<ReadonlySet<string> | undefined> {
    const text = this.known.has(blob) ? undefined : await this.text(blob);
    if (text !== undefined) {
      this.known.set(
        blob,
        new Set(idsIn(text, path === this.path ? this.format : (formatOfNamed(path, text) ?? this.format))),
      );
    }
    return this.known.get(blob);
  }

  /** A commit at the edge of a shallow clone names a parent, but shows none in the log. */
  async hasParent(commit: string): Promise<boolean> {
    return /^tree \w+\nparent /.test((await this.text(commit)) ?? '');
  }
}

function idsIn(text: string, format: FormatName): string[] {
  try {
    return FORMATS[format].read(text).entries.map(idOf);
  } catch (error) {
    if (!(error instanceof LensError)) {
      throw error;
    }
    // The version was committed broken. Whole words outside its comments and notes are the best evidence.
    const code = text.replace(/<!--[^]*?(-->|$)|<notes>[^]*?(<\/notes>|$)|(#|\b(reason|statement)\b).*/g, '');
    return (code.match(/\w[\w.:-]*/g) ?? []).map((word) => canonicalId(word.replace(/[.:]$/, '')));
  }
}
