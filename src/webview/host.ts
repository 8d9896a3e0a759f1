import * as v from 'valibot';
import type { FromWebview, SavedPanel } from '../core/messages';

const editor = acquireVsCodeApi();

/** The editor drops a hidden webview, so the reader's place is saved beside the panel's trail. */
const PlaceSchema = v.object({ place: v.object({ page: v.string(), top: v.number() }) });

export type Place = v.InferOutput<typeof PlaceSchema>['place'];

export function send(message: FromWebview): void {
  editor.postMessage(message);
}

export function save(panel: SavedPanel, place: Place): void {
  editor.setState({ ...panel, place });
}

export function savedPlace(): Place | undefined {
  const saved = v.safeParse(PlaceSchema, editor.getState());
  return saved.success ? saved.output.place : undefined;
}
