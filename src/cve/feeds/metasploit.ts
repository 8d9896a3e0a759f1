import * as v from 'valibot';
import { distinctIds, isCveId } from '../../model/ids';
import { append } from '../../base/lists';
import { type FrameworkModule } from '../../model/records';
import { FrameworkModuleSchema } from '../../wire/schemas';
import { decodeText } from '../../base/text';
import { DAY, toDay, toTimestamp } from '../../base/time';
import { parseReply } from '../../platform/http/reply';
import { readFileEntries } from './entries';
import { ALWAYS_WAIT, type RecordPart, type TableFeed } from './feed';
import { withExploits } from './record';
import { converting, fromWireModule, toWireModule } from '../../wire/records';

const text = v.nullish(v.string(), null);

const ModuleSchema = v.object({
  name: text,
  fullname: v.string(),
  description: text,
  disclosure_date: text,
  mod_time: text,
  path: text,
  references: v.nullish(v.array(v.string()), []),
});

export const metasploit: TableFeed<FrameworkModule[]> & RecordPart<FrameworkModule[]> = {
  name: 'metasploit',
  ttlMs: 3 * DAY,
  schema: v.array(converting(FrameworkModuleSchema, fromWireModule)),
  toStored: (modules) => modules.map(toWireModule),
  url: 'https://raw.githubusercontent.com/rapid7/metasploit-framework/master/db/modules_metadata_base.json',
  timing: { ...ALWAYS_WAIT, quick: 'background' },
  parse(bytes) {
    const modules = parseReply('Metasploit', decodeText(bytes), v.record(v.string(), v.unknown()));
    const byCve = new Map<string, FrameworkModule[]>();
    for (const module of readFileEntries('Metasploit', Object.values(modules), ModuleSchema).valid) {
      // A `URL-` reference may hold the id of some other CVE that the page is about.
      const ids = distinctIds(module.references.filter((reference) => /^cve/i.test(reference)).join(' '));
      for (const id of ids.filter(isCveId)) {
        append(byCve, id, {
          name: module.name,
          fullName: module.fullname,
          description: module.description,
          disclosedOn: toDay(module.disclosure_date),
          modifiedAt: toTimestamp(module.mod_time),
          url: module.path && `https://github.com/rapid7/metasploit-framework/blob/master${module.path}`,
        });
      }
    }
    return byCve;
  },
  fill: (record, read) => withExploits(record, { modules: read() }),
};
