import type { Format } from '../format';
import { addItem } from '../../syntax/layout/insert';
import { tomlSource } from '../../syntax/layout/parse';
import { activeSettings, dropEmptyKeys, idsAt } from '../layout/rules';
import { inline } from '../../syntax/layout/values';

const LIST = ['advisories', 'ignore'];

/** `.cargo/audit.toml`. */
export const cargoAudit: Format = {
  read(text) {
    const source = tomlSource(text);
    const settings = activeSettings(source, 'advisories.severity_threshold', 'target.arch', 'target.os');
    return { entries: idsAt(source, ...LIST), settings };
  },

  add(text, entries) {
    const source = tomlSource(text);
    if (source.collection('list', ...LIST)) {
      return entries.flatMap(({ id, reason }) => addItem(source, LIST, id, reason));
    }
    const items = entries.flatMap(({ id, reason }) => [`    # ${reason}`, `    ${inline(id, 'toml')},`]);
    const lines = ['ignore = [', ...items, ']'];
    const table = source.collection('table', 'advisories');
    return [table ? source.insertBelow(table.start, lines) : source.append(['[advisories]', ...lines])];
  },

  prune: (text) => dropEmptyKeys(tomlSource, text, LIST),
};
