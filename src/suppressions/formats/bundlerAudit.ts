import type { Format } from '../format';
import { addItem } from '../layout/insert';
import { yamlSource } from '../layout/parse';
import { idsAt } from '../layout/rules';

/** `.bundler-audit.yml`. */
export const bundlerAudit: Format = {
  read: (text) => ({ entries: idsAt(yamlSource(text), 'ignore') }),
  add(text, entries) {
    const source = yamlSource(text);
    return entries.flatMap(({ id, reason }) => addItem(source, ['ignore'], id, reason));
  },
};
