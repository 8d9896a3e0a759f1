import * as v from 'valibot';
import type * as vscode from 'vscode';

const KEY = 'recentLookUps';
const MAX_RECENT = 15;
const StoredSchema = v.object({ version: v.literal(1), ids: v.array(v.string()) });

/** The ids last chosen in Look Up, newest first. */
export class RecentLookUps {
  constructor(private readonly state: vscode.Memento) {}

  get ids(): string[] {
    const stored = v.safeParse(StoredSchema, this.state.get(KEY));
    return stored.success ? stored.output.ids : [];
  }

  add(id: string): Thenable<void> {
    return this.state.update(KEY, { version: 1, ids: [...new Set([id, ...this.ids])].slice(0, MAX_RECENT) });
  }
}
