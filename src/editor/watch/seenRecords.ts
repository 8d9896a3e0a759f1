import type { CveRecord } from '../../model/records';
import { HOUR } from '../../base/time';

const MAX_RECORDS = 20;

/** The records that hovers and pages showed in the last hour. Newer data may have arrived since. */
export class SeenRecords {
  private recent: { readonly record: CveRecord; readonly time: number }[] = [];

  add(records: readonly CveRecord[]): void {
    const time = Date.now();
    this.recent = [...records.map((record) => ({ record, time })), ...this.recent].slice(0, MAX_RECORDS);
  }

  get(id: string): CveRecord | undefined {
    return this.recent.find(({ record, time }) => record.identifier === id && Date.now() - time < HOUR)
      ?.record;
  }

  clear(): void {
    this.recent = [];
  }
}
