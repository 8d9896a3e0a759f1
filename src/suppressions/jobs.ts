import type { Decision, TriageResolution } from '../model/decisions';
import type { FileUpdate } from '../base/fileChange';
import type { EntryChange, EntryKey } from '../model/suppressions';
import type { Destinations, DestinationChoice } from './destinations';
import type { IgnoreHistory } from './history';
import type { IgnoreFile, IgnoreFileName } from './ignoreFiles';
import type { ParsedFile } from './parse';
import type { EntryRemoval, SuppressionPlan } from './plan';

// The parsers load with the first job that needs them, so a thread that does other work starts quickly.

export const suppressionJobs = {
  async parseIgnoreFile(file: IgnoreFile): Promise<ParsedFile> {
    return (await import('./parse')).parseIgnoreFile(file);
  },

  async readIgnoreHistory({
    file,
    format,
    commit,
  }: IgnoreFileName & { commit?: string }): Promise<IgnoreHistory> {
    return (await import('./history')).readHistory(file, format, commit);
  },

  async changeIgnoreEntry(input: IgnoreFile & { key: EntryKey; change: EntryChange }): Promise<string> {
    const { changeEntries, revise } = await import('./edit');
    const text = changeEntries(input, [input.key], input.change);
    return revise({ format: input.format, text }, { time: new Date().toISOString(), previous: input.text });
  },

  async findDestinations({
    kind,
    ...selection
  }: DestinationChoice & { kind?: TriageResolution['kind'] }): Promise<Destinations> {
    return (await import('./destinations')).findDestinations(selection, kind);
  },

  async checkIgnoreFiles(files: readonly IgnoreFileName[]): Promise<void> {
    await (await import('./plan')).checkIgnoreFiles(files);
  },

  async planSuppression(input: Destinations & { decision: Decision }): Promise<SuppressionPlan> {
    return (await import('./plan')).planSuppression(input, input.decision);
  },

  async planRemoval(removal: EntryRemoval): Promise<FileUpdate[]> {
    return (await import('./plan')).planRemoval(removal);
  },
};
