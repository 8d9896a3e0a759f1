import path from 'node:path';
import type { Problem } from '../../model/problems';
import { inSlices } from '../../base/slices';
import type { JobRunner } from '../../platform/threads/workers';
import type { Mention } from './find';
import type { FileMentions, ScanInput } from './scan';
import type { mentionJobs } from './jobs';

/** Which files mention which ids. */
export class MentionIndex {
  /** For each id, its mention in each file. */
  readonly byId = new Map<string, Map<string, Mention>>();
  problems: readonly Problem[] = [];
  private readonly byFile = new Map<string, readonly Mention[]>();

  /** Scans in a worker, and replaces the entries for the scanned paths. Returns whether anything changed. */
  async update(
    { workers }: { workers: JobRunner<typeof mentionJobs> },
    input: ScanInput,
    signal?: AbortSignal,
  ): Promise<boolean> {
    const found: FileMentions[] = [];
    const problems = await workers.run('scanMentions', input, {
      signal,
      onEvent: (batch) => found.push(batch),
    });
    const isScanned = within(input.only);
    const kept = this.problems.filter(({ file }) => (file === undefined ? input.only : !isScanned(file)));
    let hasChanged = found.length + problems.length > 0 || kept.length < this.problems.length;
    this.problems = [...kept, ...problems];
    for await (const file of inSlices([...this.byFile.keys()])) {
      if (isScanned(file)) {
        hasChanged = true;
        this.remove(file);
      }
    }
    for await (const batch of inSlices(found)) {
      this.add(batch);
    }
    return hasChanged;
  }

  private add({ file, mentions }: FileMentions): void {
    this.byFile.set(file, (this.byFile.get(file) ?? []).concat(mentions));
    for (const mention of mentions) {
      this.byId.set(mention.id, (this.byId.get(mention.id) ?? new Map<string, Mention>()).set(file, mention));
    }
  }

  private remove(file: string): void {
    for (const { id } of this.byFile.get(file) ?? []) {
      const files = this.byId.get(id);
      if (files?.delete(file) && files.size === 0) {
        this.byId.delete(id);
      }
    }
    this.byFile.delete(file);
  }
}

function within(places: readonly string[] | undefined): (file: string) => boolean {
  const folders = places?.map((place) => place + path.sep);
  return (file) => folders?.some((folder) => (file + path.sep).startsWith(folder)) ?? true;
}
