import type * as vscode from 'vscode';
import { forLog, isCancellation, toError } from '../../base/errors';

/** While it loads again, it keeps the value that it last had. */
export interface Load<T> {
  readonly value?: T;
  readonly error?: Error;
  readonly isLoading: boolean;
}

interface Entry<T> {
  load: Load<T>;
  isOutdated: boolean;
  readonly controller: AbortController;
}

/** What rows fetch when they are expanded, kept so that a redraw sends no request. */
export class Loads<T> {
  private readonly entries = new Map<string, Entry<T>>();

  constructor(
    private readonly log: Pick<vscode.LogOutputChannel, 'error'>,
    private readonly onChange: () => void,
  ) {}

  /** Starts nothing. */
  peek(key: string): Load<T> | undefined {
    return this.entries.get(key)?.load;
  }

  /** Starts to fetch, unless a fetch is running or its result is still current. */
  get(key: string, fetch: (signal: AbortSignal) => Promise<T>): Load<T> {
    const known = this.entries.get(key);
    if (known && (known.load.isLoading || !known.isOutdated)) {
      return known.load;
    }
    const load = { value: known?.load.value, isLoading: true };
    const entry = { load, isOutdated: false, controller: new AbortController() };
    this.entries.set(key, entry);
    void this.run(entry, fetch);
    return load;
  }

  /** Marks the chosen ones to be fetched again when they are next shown. */
  expire(isChosen: (key: string, value: T | undefined) => boolean): void {
    const chosen = [...this.entries].filter(([key, { load }]) => isChosen(key, load.value));
    for (const [, entry] of chosen) {
      entry.isOutdated = true;
    }
    if (chosen.length > 0) {
      this.onChange();
    }
  }

  /** Cancels and forgets all. */
  clear(): void {
    this.entries.forEach(({ controller }) => controller.abort());
    this.entries.clear();
  }

  dispose(): void {
    this.clear();
  }

  private async run(entry: Entry<T>, fetch: (signal: AbortSignal) => Promise<T>): Promise<void> {
    const { signal } = entry.controller;
    try {
      entry.load = { value: await fetch(signal), isLoading: false };
    } catch (cause) {
      const error = toError(cause);
      entry.load = { error, isLoading: false };
      if (!signal.aborted && !isCancellation(error)) {
        this.log.error(forLog(error));
      }
    }
    if (!signal.aborted) {
      this.onChange();
    }
  }
}
