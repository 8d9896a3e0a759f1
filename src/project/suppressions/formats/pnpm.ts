import { isCveId } from '../../../core/ids';
import type { Format } from '../format';
import { addItem } from '../layout/insert';
import { jsonSource, yamlSource } from '../layout/parse';
import { idsAt } from '../layout/rules';
import type { Source } from '../layout/source';

function auditConfigAt(parse: (text: string) => Source, ...path: string[]): Format {
  return {
    read(text) {
      const source = parse(text);
      const entries = ['ignoreCves', 'ignoreGhsas'].flatMap((list) => idsAt(source, ...path, list));
      return { entries: entries.sort((a, b) => a.id.start - b.id.start) };
    },
    add: (text, { id, reason }) =>
      addItem(parse(text), [...path, isCveId(id) ? 'ignoreCves' : 'ignoreGhsas'], id, reason),
  };
}

/** `package.json`, which has no place for a reason or a date. */
export const pnpmManifest: Format = {
  ...auditConfigAt(jsonSource, 'pnpm', 'auditConfig'),
  blank: () => '{}\n',
};

/** `pnpm-workspace.yaml`. */
export const pnpmWorkspace = auditConfigAt(yamlSource, 'auditConfig');
