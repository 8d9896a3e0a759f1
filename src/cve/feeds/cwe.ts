import { buffer } from 'node:stream/consumers';
import { SaxesParser } from 'saxes';
import { LensError } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { type Cwe } from '../../model/records';
import { CweSchema } from '../../wire/schemas';
import { MIB } from '../../base/sizes';
import { decodeText } from '../../base/text';
import { DAY } from '../../base/time';
import type { RecordPart, TableFeed } from './feed';
import { converting, fromWireCwe, toWireCwe } from '../../wire/records';

/** The one view in which every weakness has exactly one category. */
const COMPREHENSIVE_VIEW = '1400';
const MAX_XML_BYTES = 128 * MIB;

export const cwe: TableFeed<Cwe> & RecordPart<Cwe> = {
  name: 'cwe',
  ttlMs: 30 * DAY,
  schema: converting(CweSchema, fromWireCwe),
  toStored: toWireCwe,
  url: 'https://cwe.mitre.org/data/xml/cwec_latest.xml.zip',
  timing: { quick: 'background', full: 'wait' },
  async parse(bytes) {
    const { fromBufferPromise } = (await import('yauzl')).default;
    const zip = await fromBufferPromise(Buffer.from(bytes), { lazyEntries: true });
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName.endsWith('.xml') && entry.uncompressedSize <= MAX_XML_BYTES) {
        return readCatalog(decodeText(await buffer(await zip.openReadStreamPromise(entry))));
      }
    }
    throw new LensError('bad-reply', 'CWE sent a zip file without its catalog. Try again later.');
  },
  fill(record, read) {
    const cwes = record.cwes?.map((each) => ({
      ...each,
      ...read(each.id ?? ''),
      unknownMembers: each.unknownMembers,
    }));
    return cwes ? { ...record, cwes } : record;
  },
};

function readCatalog(xml: string): Map<string, Cwe> {
  const entries = new Map<string, Cwe>();
  const path: string[] = [];
  let current: { -readonly [Key in keyof Cwe]: Cwe[Key] } = {};
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    path.push(name);
    if (name === 'Weakness' || name === 'Category') {
      const id = `CWE-${attributes.ID ?? ''}`;
      current = {
        id,
        name: attributes.Name,
        description: null,
        categoryName: null,
        categoryId: null,
      };
      entries.set(id, current);
    } else if (
      name === 'Has_Member' &&
      path.includes('Category') &&
      attributes.View_ID === COMPREHENSIVE_VIEW
    ) {
      Object.assign(entries.get(`CWE-${attributes.CWE_ID ?? ''}`) ?? {}, {
        categoryId: current.id,
        categoryName: current.name?.replace('Comprehensive Categorization: ', ''),
      });
    }
  });
  parser.on('text', (text) => {
    if (['Weakness/Description', 'Category/Summary'].includes(path.slice(-2).join('/'))) {
      current.description = oneLine(text);
    }
  });
  parser.on('closetag', () => path.pop());
  parser.write(xml).close();
  return entries;
}
