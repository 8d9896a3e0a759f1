import type { TextEdit } from '../../core/span';
import type { EntryChange, EntryKey } from '../../core/suppressions';
import { dayOf } from '../../core/time';
import type { NewEntry } from '../../project/suppressions/format';
import type { IgnoreList } from '../../project/suppressions/read';
import type { History } from './history';
import type { IgnoreFile } from './ignoreFiles';

// The parsers load with the first job that needs them, so a thread that does other work starts quickly.

export const suppressionJobs = {
  async readIgnoreList({ format, text }: IgnoreFile): Promise<IgnoreList> {
    const { readIgnoreList } = await import('../../project/suppressions/read');
    return readIgnoreList(format, text, dayOf(Date.now()));
  },

  async readIgnoreHistory({ file, format }: Omit<IgnoreFile, 'text'>): Promise<History> {
    const { readHistory } = await import('./history');
    return readHistory(file, format);
  },

  async changeIgnoreEntry(input: IgnoreFile & { key: EntryKey; change: EntryChange }): Promise<TextEdit> {
    const { changeEntry } = await import('../../project/suppressions/edit');
    return changeEntry({ ...input, today: dayOf(Date.now()) }, input.key, input.change);
  },

  async addIgnoreEntry({ format, text, entry }: IgnoreFile & { entry: NewEntry }): Promise<TextEdit> {
    const { addEntry } = await import('../../project/suppressions/edit');
    return addEntry(format, text, entry);
  },
};
