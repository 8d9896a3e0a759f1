import { createHash } from 'node:crypto';
import type http from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync, strToU8, zipSync } from 'fflate';
import { feedData } from './feedData';
import { listen } from './loopback';

export { IDS } from './feedData';

const CWE_CATALOG = `<Weakness_Catalog>
  <Weaknesses><Weakness ID="502" Name="Deserialization of Untrusted Data"><Description>Data is trusted as it is read.</Description></Weakness></Weaknesses>
  <Categories><Category ID="1415" Name="Comprehensive Categorization: Resource Control"><Summary>Resources.</Summary>
    <Relationships><Has_Member CWE_ID="502" View_ID="1400"/></Relationships></Category></Categories>
</Weakness_Catalog>`;

const times = (amount = 0) => [...Array(amount).keys()];
const cvssData = ([baseScore, vectorString]) => ({
  version: /^CVSS:(\d\.\d)/.exec(vectorString)?.[1] ?? '2.0',
  baseScore,
  vectorString,
});

function cveListDocument(id, cve) {
  const { description = `A made-up flaw, ${id}.`, vendor = 'Example', product = 'Widget', cwe, cvss } = cve;
  const texts = [{ lang: 'en-US', value: description }];
  const cna = cve.state
    ? { rejectedReasons: texts, replacedBy: cve.replacedBy && [cve.replacedBy] }
    : {
        providerMetadata: { shortName: vendor },
        descriptions: texts,
        affected: [{ vendor, product }],
        references: [{ url: `https://example.org/${id}` }],
        problemTypes: cwe && [{ descriptions: [{ cweId: cwe }] }],
        metrics: cvss && [{ [`cvssV${cvssData(cvss).version.replace('.', '_')}`]: cvssData(cvss) }],
      };
  const datePublished = `${cve.published ?? '2023-05-01'}T00:00:00`;
  return { cveMetadata: { cveId: id, state: cve.state ?? 'PUBLISHED', datePublished }, containers: { cna } };
}

function epssRow(id, { epss, pastEpss = {} }, today, query) {
  const point = ([date, score]) => ({ epss: String(score), percentile: String(epss[1]), date });
  const days = Object.entries({ ...pastEpss, [today]: epss[0] }).sort();
  const chosen = days.findLast(([date]) => date <= (query.get('date') ?? today));
  const series = query.get('scope') === 'time-series' && days.slice(0, -1).slice(-30).reverse().map(point);
  return chosen && { cve: id, ...point(chosen), ...(series && { 'time-series': series }) };
}

function routes({ cves, advisories, matches, day }: ReturnType<typeof feedData>) {
  const all = Object.entries(cves);
  const asked = (query, name) => (query.get(name) ?? '').split(',').filter((id) => cves[id]);
  return {
    'cveawg.mitre.org/api/cve/(.+)': (id) =>
      cves[id] && cves[id].state !== 'RESERVED' && cveListDocument(id, cves[id]),
    'cveawg.mitre.org/api/cve-id/(.+)': (id) => cves[id] && { state: cves[id].state ?? 'PUBLISHED' },
    'services.nvd.nist.gov/rest/json/cves/2.0': (_, query) => ({
      vulnerabilities: asked(query, 'cveIds')
        .filter((id) => cves[id].nvdCvss)
        .map((id) => ({
          cve: {
            id,
            metrics: { cvssMetricV2: [{ source: 'nvd@nist.gov', cvssData: cvssData(cves[id].nvdCvss) }] },
          },
        })),
    }),
    'api.first.org/data/v1/epss': (_, query) => ({
      data: (query.get('cve').length > 2000 ? [] : asked(query, 'cve'))
        .flatMap((id) => (cves[id].epss && epssRow(id, cves[id], day, query)) || [])
        .slice(0, 100),
    }),
    'epss.empiricalsecurity.com/epss_scores-current.csv.gz': () => {
      const rows = all.flatMap(([id, { epss }]) => (epss ? `${id},${epss.join()}\n` : []));
      const head = `#model_version:v1,score_date:${day}T00:00:00Z\ncve,epss,percentile\n`;
      return gzipSync(strToU8(head + rows.join('')), { mtime: 0 });
    },
    '.*/known_exploited_vulnerabilities.json': () => ({
      vulnerabilities: all
        .filter(([, cve]) => cve.kev)
        .map(([cveID, cve]) => ({
          cveID,
          dateAdded: cve.kev,
          vulnerabilityName: `${cve.product ?? 'Widget'} Remote Code Execution `,
          dueDate: cve.kev,
          requiredAction: 'Apply the update.',
          knownRansomwareCampaignUse: 'Known',
        })),
    }),
    '.*/modules_metadata_base.json': () => ({
      ...all.flatMap(([id, cve]) =>
        times(cve.modules).map((n) => ({
          name: `Module ${n}`,
          fullname: `exploit/${id}/${n}`,
          mod_time: '2025-05-21 08:32:40 +0000',
          disclosure_date: cve.published ?? null,
          path: `/modules/${n}.rb`,
          references: [id],
        })),
      ),
    }),
    'gitlab.com/.*/files_exploits.csv': () =>
      ['id,description,date_published,codes']
        .concat(
          all.flatMap(([id, cve]) =>
            times(cve.archived).map((n) => `${n},Exploit ${n},2023-06-01,${id};OSVDB-1`),
          ),
        )
        .join('\n'),
    '.*/PoC-in-GitHub/master/\\d+/(.+).json': (id) =>
      cves[id]?.repos &&
      times(cves[id].repos).map((n) => ({
        full_name: `example/poc-${n}`,
        html_url: `https://example.org/poc-${n}`,
      })),
    'cwe.mitre.org/.*': () => zipSync({ 'cwec.xml': strToU8(CWE_CATALOG) }, { mtime: '2026-01-01' }),
    'api.osv.dev/v1/vulns/(.+)': (id) => advisories[id] && { id, ...advisories[id] },
    'api.osv.dev/v1/querybatch': (_, __, body) => ({
      results: JSON.parse(body).queries.map(({ package: { ecosystem, name }, version }) => ({
        vulns: matches[`${ecosystem}|${name}|${version}`]?.map((id) => ({ id })),
      })),
    }),
  };
}

/** A feed mirror on loopback. Change `data` to change what it says, or set `intercept` to misbehave. */
export async function startFeedServer() {
  let open = 0;
  const feeds = {
    data: feedData(),
    requests: [] as { path: string; status?: number; headers: http.IncomingHttpHeaders }[],
    mostAtOnce: 0,
    /** The bodies of all requests, which hold the package names that were sent. */
    sent: '',
    /** Returns true when it has taken the request. */
    intercept: undefined as ((path: string, response: http.ServerResponse) => unknown) | undefined,
    /** The paths asked so far that hold this text. */
    asked: (part = '') => feeds.requests.map(({ path }) => path).filter((path) => path.includes(part)),
  };
  const server = await listen(async (request, response) => {
    // For a test in another process.
    if (request.url === '/_requests') {
      return void response.end(JSON.stringify(feeds.asked()));
    }
    const entry = { path: request.url, headers: request.headers, status: undefined };
    feeds.requests.push(entry);
    feeds.mostAtOnce = Math.max(feeds.mostAtOnce, ++open);
    response.on('close', () => open--);
    const body = await text(request).catch(() => '');
    feeds.sent += body;
    if (await feeds.intercept?.(request.url, response)) {
      return;
    }
    const { pathname, searchParams } = new URL(request.url, server.url);
    const [reply] = Object.entries(routes(feeds.data)).flatMap(([pattern, route]) => {
      const match = new RegExp(`^/${pattern}$`).exec(pathname);
      return match ? [route(match[1], searchParams, body)] : [];
    });
    const payload =
      typeof reply === 'string' || reply instanceof Uint8Array ? reply : JSON.stringify(reply || {});
    const etag = `"${createHash('md5').update(payload).digest('hex')}"`;
    entry.status = !reply ? 404 : request.headers['if-none-match'] === etag ? 304 : 200;
    response.writeHead(entry.status, { etag }).end(entry.status === 304 ? undefined : payload);
  });
  return Object.assign(feeds, server);
}
