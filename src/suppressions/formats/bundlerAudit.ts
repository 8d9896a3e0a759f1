import type { Format } from '../format';
import { addItem } from '../../syntax/layout/insert';
import { yamlSource } from '../../syntax/layout/parse';
import { idsAt } from '../layout/rules';

/** `.bundler-audit.yml`. */
export const bundlerAudit: Format = {
  read: (text) => ({ entries: idsAt(yamlSource(text), 'ignore') }),
  add(text, entries) {
    const source = yamlSource(text);
    return entries.flatMap(({ id, reason }) => addItem(source, ['ignore'], id, reason));
  },
  // The tool refuses a file that has no list.
  prune: (text) => (text.trim() === 'ignore: []' ? '' : text),
};
