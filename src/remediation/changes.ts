import type { FileChange } from '../base/fileChange';
import type { FixPlan, FixStep } from '../model/fixPlan';
import { indexBy } from '../base/lists';
import { editManifest } from './edits/apply';

/** The new text of each manifest that these steps of the plan edit. */
export function plannedChanges({ texts }: FixPlan, steps: readonly FixStep[]): FileChange[] {
  const edits = steps.flatMap((step) => step.edits);
  return [...indexBy(edits, ({ file }) => [file])].map(([file, ofFile]) => {
    const before = texts.get(file) ?? null;
    return { file, before, after: editManifest(before ?? '', ofFile) };
  });
}
