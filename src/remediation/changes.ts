import { uniqBy } from 'es-toolkit';
import type { FileChange } from '../base/fileChange';
import { indexBy } from '../base/lists';
import type { TextEdit } from '../base/span';
import type { FixPlan, FixStep, KeyedEdit, ManifestEdit } from '../model/fixPlan';
import { addElement } from '../syntax/layout/addElement';
import { applyEdits, Lines } from '../syntax/layout/lines';
import { tomlSource } from '../syntax/layout/parse';
import { removeFromBrackets, removeKey } from '../syntax/layout/remove';
import { addTomlItem, setValue } from '../syntax/layout/setValue';
import { itemsAt, stringAt } from '../syntax/tree';

/** The new text of each manifest that these steps of the plan edit. */
export function plannedChanges({ texts }: Pick<FixPlan, 'texts'>, steps: readonly FixStep[]): FileChange[] {
  const edits = steps.flatMap((step) => step.edits);
  return [...indexBy(edits, ({ file }) => [file])].map(([file, ofFile]) => {
    const before = texts.get(file) ?? null;
    return { file, before, after: editManifest(before ?? '', ofFile) };
  });
}

/**
 * The text of one manifest after these edits. Of two that replace the same text, the first is made.
 * Throws a `LensError` if an addition has no place in it.
 */
export function editManifest(text: string, edits: readonly ManifestEdit[]): string {
  const distinct = uniqBy(edits, (edit) =>
    edit.kind === 'replace' && edit.end > edit.start ? String(edit.start) : JSON.stringify(edit),
  );
  const replaced = applyEdits(
    text,
    distinct.filter((edit) => edit.kind === 'replace').map((edit) => quoteForYaml(text, edit)),
  );
  return distinct
    .filter((edit) => edit.kind !== 'replace')
    .reduce((result, edit) => applyEdits(result, toTextEdits(result, edit)), replaced);
}

/** A range such as `>=1.2` can't take the place of a YAML value that has no quotes. */
function quoteForYaml(text: string, edit: ManifestEdit & TextEdit): TextEdit {
  const needsQuotes =
    /\.ya?ml$/.test(edit.file) && edit.text.startsWith('>') && /\s/.test(text.charAt(edit.start - 1));
  return needsQuotes ? { ...edit, text: `'${edit.text}'` } : edit;
}

function toTextEdits(text: string, edit: KeyedEdit): TextEdit[] {
  switch (edit.kind) {
    case 'json':
    case 'yaml':
    case 'toml':
      return setValue(text, edit.kind, edit.keys, edit.value);
    case 'toml-item':
      return addTomlItem(text, edit.keys, edit.value);
    case 'remove-toml-item':
      return removeTomlItem(text, edit.keys, edit.value);
    case 'remove':
      return removeKey(text, edit.language, edit.keys);
    case 'xml':
      return [addElement(text, edit)];
    case 'line':
      return text.split('\n').some((each) => each.trim() === edit.line)
        ? []
        : [new Lines(text).append([edit.line])];
  }
}

function removeTomlItem(text: string, keys: readonly string[], value: string): TextEdit[] {
  const source = tomlSource(text);
  const item = itemsAt(source.root, ...keys).find((each) => stringAt(each) === value);
  const span = item && source.extent(item);
  return span ? removeFromBrackets(source, span, [source.removeLines(span)]) : [];
}
