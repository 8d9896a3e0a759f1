import * as v from 'valibot';
import * as vscode from 'vscode';
import { DEFAULT_SCORING, type Scoring } from '../model/models';
import type { PolicySettings } from '../scan/policy/apply';
import type { WorkspacePolicies } from './policy/workspacePolicies';

/** A setting under `cveLens`. Users edit these manually, so one that fails its schema gives the fallback. */
export function setting<T>(
  key: string,
  schema: v.GenericSchema<unknown, T>,
  fallback: T,
  scope?: vscode.ConfigurationScope,
): T {
  const result = v.safeParse(schema, vscode.workspace.getConfiguration('cveLens', scope).get(key));
  return result.success ? result.output : fallback;
}

export function affectsSettings(event: vscode.ConfigurationChangeEvent, ...keys: string[]): boolean {
  return keys.some((key) => event.affectsConfiguration(`cveLens.${key}`));
}

/** The model and the threshold that verdicts use. A policy file wins over the settings. */
export class ScoringSettings implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** Rate again what is shown. */
  readonly onDidChange = this.changeEmitter.event;

  private current = readScoring();
  private readonly subscription: vscode.Disposable;

  constructor(readonly policies: WorkspacePolicies) {
    this.subscription = vscode.Disposable.from(
      policies.onDidChange(() => this.update()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => affectsSettings(event, 'scoringModel', 'likelyThreshold') && this.update(),
      ),
    );
  }

  get scoring(): Scoring {
    return this.current;
  }

  dispose(): void {
    this.subscription.dispose();
    this.changeEmitter.dispose();
  }

  private update(): void {
    this.current = followPolicy(readScoring(), this.policies.current);
    this.changeEmitter.fire();
  }
}

export function followPolicy(scoring: Scoring, { likelyThreshold, maxAgeDays }: PolicySettings): Scoring {
  return { ...scoring, likelyThreshold: likelyThreshold ?? scoring.likelyThreshold, maxAgeDays };
}

function readScoring(): Scoring {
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

/** The globs of every level together: a workspace can add to the user's list, but never shorten it. */
export function privatePackages(): string[] {
  const scopes = [undefined, ...(vscode.workspace.workspaceFolders ?? [])];
  const levels = scopes.flatMap((scope) =>
    Object.entries(vscode.workspace.getConfiguration('cveLens', scope).inspect('osv.privatePackages') ?? {}),
  );
  const globs = levels.flatMap(([level, value]): unknown => (level.endsWith('Value') ? value : []));
  return [...new Set(globs.filter((glob) => typeof glob === 'string'))];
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
