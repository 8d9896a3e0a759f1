import * as v from 'valibot';
import type { Answer } from '../model/answer';
import type { ChangeSummary } from '../cve/changes';
import type { RatedFinding } from '../model/findings';
import type { Impact } from '../model/impact';
import type { Scoring } from '../model/models';
import type { Problem } from '../model/problems';
import type { CriticalIndicators, CveRecord, MalwareHash, ScoreHistory } from '../model/records';

// The messages between the extension and a panel's webview.

const MAX_ID_LENGTH = 500;
const IdSchema = v.pipe(v.string(), v.nonEmpty(), v.maxLength(MAX_ID_LENGTH));

const RouteSchema = v.object({
  page: v.picklist(['detail', 'history', 'finding']),
  id: IdSchema,
  /** The advisory id that led to this CVE. */
  via: v.optional(IdSchema),
});

export type Route = v.InferOutput<typeof RouteSchema>;

const NavigationSchema = v.object({
  back: v.array(RouteSchema),
  current: RouteSchema,
  forward: v.array(RouteSchema),
});

/** A panel's navigation history. In `back` and `forward`, the nearest page comes first. */
export type Navigation = v.InferOutput<typeof NavigationSchema>;

/** What restores a panel after a window reload. */
export const SavedPanelSchema = v.object({
  version: v.literal(1),
  trail: NavigationSchema,
  isReused: v.boolean(),
  /** The service that was in use. The panel is not restored with another source. */
  service: v.optional(v.string()),
});

export type SavedPanel = v.InferOutput<typeof SavedPanelSchema>;

/** A finding without this machine's absolute paths. */
export type ShownFinding = Omit<RatedFinding, 'ecosystem'>;

export interface SectionValues {
  /** The service's host, or null for the public feeds. */
  source: string | null;
  answer: Answer;
  /** Its paths are relative to the workspace. */
  impact: Impact;
  indicators: readonly CriticalIndicators[];
  malware: readonly MalwareHash[];
  scores: ScoreHistory;
  changes: readonly ChangeSummary[];
  finding: ShownFinding;
  findingCves: readonly CveRecord[];
}

export type SectionName = keyof SectionValues;

/** A part of a page that loads and fails on its own. It may have a value while loading, and after failing. */
export interface Section<T> {
  readonly isLoading: boolean;
  readonly value?: T;
  readonly problem?: Problem<'call-failed'>;
  /** Why the value may be incomplete. */
  readonly notices: readonly Problem[];
}

export type Sections<Names extends SectionName = SectionName> = {
  [Name in Names]?: Section<SectionValues[Name]>;
};

export interface PageContext {
  readonly scoring: Scoring;
  readonly isSample: boolean;
  readonly isWatched: boolean;
}

export interface Page {
  readonly saved: SavedPanel;
  readonly context: PageContext;
  readonly sections: Sections;
}

export type ToWebview =
  | { readonly type: 'page'; readonly page: Page }
  | { readonly type: 'sections'; readonly sections: Sections }
  | { readonly type: 'context'; readonly context: PageContext };

export const FromWebviewSchema = v.variant('type', [
  v.object({
    // These are about the page that is open, so the webview names no id or path for them.
    type: v.picklist([
      'ready',
      'back',
      'forward',
      'openToSide',
      'watch',
      'unwatch',
      'openFile',
      'showFixPlan',
      'suppress',
      'unsuppress',
      'signIn',
      'askOsv',
    ]),
  }),
  v.object({ type: v.literal('open'), route: RouteSchema }),
  /** The index is one of the affected packages. */
  v.object({ type: v.literal('openPackage'), index: v.number() }),
  /** Without an index, it is about the finding that is open. */
  v.object({ type: v.literal('showUsage'), index: v.optional(v.number()) }),
  v.object({ type: v.literal('retry'), section: v.string() }),
  v.object({ type: v.literal('copy'), text: v.string() }),
]);

export type FromWebview = v.InferOutput<typeof FromWebviewSchema>;
