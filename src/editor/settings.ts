import * as v from 'valibot';
import * as vscode from 'vscode';
import { DEFAULT_SCORING, type Scoring } from '../core/models';

/** A setting under `cveLens`. Users edit these by hand, so one that fails its schema gives the fallback. */
export function setting<T>(
  key: string,
  schema: v.GenericSchema<unknown, T>,
  fallback: T,
  scope?: vscode.ConfigurationScope,
): T {
  const result = v.safeParse(schema, vscode.workspace.getConfiguration('cveLens', scope).get(key));
  return result.success ? result.output : fallback;
}

export function readScoring(): Scoring {
  const threshold = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
  return {
    model: setting('scoringModel', v.string(), DEFAULT_SCORING.model),
    likelyThreshold: setting('likelyThreshold', threshold, DEFAULT_SCORING.likelyThreshold),
  };
}

export function isOffline(): boolean {
  return setting('offline', v.boolean(), false);
}

export function isOsvEnabled(): boolean {
  return setting('osv.enabled', v.boolean(), false);
}

export function feedMirror(): string | undefined {
  return process.env.CVE_LENS_FEED_MIRROR || setting('feedMirror', v.string(), '').trim() || undefined;
}

export function excludeGlobs(root: vscode.Uri): string[] {
  return setting('exclude', v.array(v.string()), [], root);
}

export function isCodeLensEnabled(document: vscode.TextDocument): boolean {
  return setting('codeLens.enabled', v.boolean(), true, document);
}
