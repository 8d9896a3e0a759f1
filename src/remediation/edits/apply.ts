import type { Addition, ManifestEdit } from '../../model/fixPlan';
import { distinctBy } from '../../base/lists';
import type { TextEdit } from '../../base/span';
import { applyEdits, Lines } from '../../syntax/layout/lines';
import { addTomlItem, setValue } from '../../syntax/layout/setValue';
import { addManagedDependency, addPackageItem } from './xmlAdditions';

/** The text of one manifest after these edits. Throws a `LensError` if an addition has no place in it. */
export function editManifest(text: string, edits: readonly ManifestEdit[]): string {
  const replacements = edits.filter((edit) => edit.kind === 'replace');
  const replaced = applyEdits(
    text,
    distinctBy(replacements, ({ start }) => String(start)),
  );
  return edits
    .filter((edit) => edit.kind !== 'replace')
    .reduce((result, addition) => applyEdits(result, editsFor(result, addition)), replaced);
}

function editsFor(text: string, addition: Addition): TextEdit[] {
  switch (addition.kind) {
    case 'json':
    case 'yaml':
    case 'toml':
      return setValue(text, addition.kind, addition.keys, addition.value);
    case 'toml-item':
      return addTomlItem(text, addition.keys, addition.value);
    case 'maven-managed':
      return addManagedDependency(text, addition.name, addition.version);
    case 'gradle-constraint':
      return addGradleLine(
        text,
        `dependencies.constraints.add("implementation", "${addition.name}:${addition.version}")`,
      );
    case 'gradle-force':
      return addGradleLine(
        text,
        `configurations.configureEach { resolutionStrategy.force("${addition.name}:${addition.version}") }`,
      );
    case 'nuget-reference':
      return addPackageItem(text, 'PackageReference', addition.name, addition.version);
    case 'nuget-version':
      return addPackageItem(text, 'PackageVersion', addition.name, addition.version);
  }
}

/** Groovy and Kotlin both read these forms, and a script may have any number of such lines. */
function addGradleLine(text: string, line: string): TextEdit[] {
  return text.split('\n').some((each) => each.trim() === line) ? [] : [new Lines(text).append([line])];
}
