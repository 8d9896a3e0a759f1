import * as v from 'valibot';
import type * as vscode from 'vscode';
import type { Account } from '../account/account';

const KEY = 'recentLookUps';
const MAX_RECENT = 15;
const StoredSchema = v.object({
  version: v.literal(1),
  ids: v.array(v.string()),
  /** The service that was in use. Its ids are never offered with another source. */
  service: v.optional(v.string()),
});

/** The ids last chosen in Look Up, newest first. */
export class RecentLookUps {
  constructor(
    private readonly state: vscode.Memento,
    private readonly account: Pick<Account, 'serviceUrl'>,
  ) {}

  async ids(): Promise<string[]> {
    const current = await this.account.serviceUrl();
    const stored = v.safeParse(StoredSchema, this.state.get(KEY));
    return stored.success && [undefined, current].includes(stored.output.service) ? stored.output.ids : [];
  }

  async add(id: string): Promise<void> {
    const [service, earlier] = await Promise.all([this.account.serviceUrl(), this.ids()]);
    const ids = [...new Set([id, ...earlier])].slice(0, MAX_RECENT);
    await this.state.update(KEY, { version: 1, ids, service });
  }

  clear(): Thenable<void> {
    return this.state.update(KEY, undefined);
  }
}
