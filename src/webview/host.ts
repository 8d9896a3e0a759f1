import * as v from 'valibot';
import type { FromWebview, SavedPanel } from './messages';

const editor = acquireVsCodeApi<object>();

/** The editor drops a hidden webview, so what the reader has done is saved beside the panel's navigation history. */
const ViewSchema = v.object({
  place: v.optional(v.object({ page: v.string(), top: v.number() })),
  chart: v.optional(
    v.object({
      measure: v.picklist(['score', 'percentile']),
      days: v.nullable(v.number()),
      isTable: v.boolean(),
    }),
  ),
});

export type PanelView = v.InferOutput<typeof ViewSchema>;

export function send(message: FromWebview): void {
  editor.postMessage(message);
}

export function savePanelState(changes: SavedPanel | PanelView): void {
  editor.setState({ ...editor.getState(), ...changes });
}

export function savedView(): PanelView {
  return v.parse(v.fallback(ViewSchema, {}), editor.getState());
}
