import { createHash } from 'node:crypto';
import type http from 'node:http';
import { gzipSync } from 'node:zlib';
import { DAY } from '../../src/base/time';
import { IDS, startFeedServer } from './feedServer';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** The feed server with NVD's files and the EPSS file too, made from the same `data`. */
export async function startFileFeeds() {
  const feeds = Object.assign(await startFeedServer(), {
    /** The ids in NVD's `modified` file. */
    modified: [IDS.rejected],
    /** When the records in that file were changed. */
    modifiedAt: new Date(Date.now() - 7 * DAY),
    /** Like `intercept`, which is taken. */
    misbehave: undefined as ((path: string, response: http.ServerResponse) => unknown) | undefined,
    nvdFile(name: string) {
      const entries = Object.entries(feeds.data.cves)
        .filter(([, cve]) => cve.state !== 'RESERVED')
        .filter(([id]) => (name === 'modified' ? feeds.modified.includes(id) : id.slice(4, 8) === name));
      const lastModified = name === 'modified' ? feeds.modifiedAt.toISOString() : undefined;
      return JSON.stringify(
        { vulnerabilities: entries.map(([id, cve]) => ({ cve: { ...nvdEntry(id, cve), lastModified } })) },
        null,
        1,
      );
    },
  });
  feeds.intercept = async (path, response) => {
    if (await feeds.misbehave?.(path, response)) {
      return true;
    }
    const [, name, ending] = /nvdcve-2\.0-(\w+)\.(.+)/.exec(path) ?? [];
    if (name) {
      const json = feeds.nvdFile(name);
      return response.end(ending === 'meta' ? `sha256:${sha256(json).toUpperCase()}\r\n` : gzipSync(json));
    }
    if (path.includes('epss_scores')) {
      const rows = Object.entries(feeds.data.cves).flatMap(([id, { epss }]) =>
        epss ? `${id},${epss}\n` : [],
      );
      const csv = `#model_version:v5,score_date:${feeds.data.day}T00:00:00Z\ncve,epss,percentile\n${rows.join('')}`;
      const isSame = response.req.headers['if-none-match'] === sha256(csv);
      return response
        .writeHead(isSame ? 304 : 200, { etag: sha256(csv) })
        .end(isSame ? undefined : gzipSync(csv));
    }
    return false;
  };
  return feeds;
}

function nvdEntry(id, { description = `A made-up flaw, ${id}.`, state, cwe, cvss, vendor, product }) {
  return {
    id,
    vulnStatus: state ? 'Rejected' : 'Analyzed',
    descriptions: [{ lang: 'en', value: description }],
    metrics: cvss && {
      cvssMetricV31: [{ cvssData: { version: '3.1', baseScore: cvss[0], vectorString: cvss[1] } }],
    },
    weaknesses: cwe && [{ description: [{ value: cwe }] }],
    configurations: vendor && [{ nodes: [{ cpeMatch: [{ criteria: `cpe:2.3:a:${vendor}:${product}:*` }] }] }],
  };
}
