import { strToU8, zipSync } from 'fflate';
import { tempFolder } from './temp';

/** An OSV record for one package. `events` reads like "introduced 0, fixed 1.2.3". */
export function osvRecord(id: string, ecosystem: string, name: string, events: string, more = {}) {
  const range = {
    type: 'ECOSYSTEM',
    events: events.split(', ').map((event) => Object.fromEntries([event.split(' ')])),
  };
  return {
    id,
    modified: new Date().toISOString(),
    affected: [{ package: { ecosystem, name }, ranges: [range] }],
    ...more,
  };
}

export function advisoryZip(records: { id: string }[], options = {}) {
  const files = records.map((record) => [`${record.id}.json`, strToU8(JSON.stringify(record))]);
  return zipSync(Object.fromEntries(files), options);
}

/** A folder in OSV-Scanner's layout, from the records or the zip file of each ecosystem. */
export function advisoryFolder(byEcosystem: Record<string, { id: string }[] | Uint8Array>) {
  const files = Object.entries(byEcosystem).map(([ecosystem, given]) => [
    `osv-scanner/${ecosystem}/all.zip`,
    Array.isArray(given) ? advisoryZip(given) : given,
  ]);
  return tempFolder(Object.fromEntries(files));
}

/** An `intercept` for the feed server that serves these records as OSV's files. The lists may change later. */
export function osvFiles(byEcosystem) {
  return (path: string, response) => {
    const [, host, ecosystem, name] = path.split('/').map(decodeURIComponent);
    const records = host.startsWith('osv-vulnerabilities.') && byEcosystem[ecosystem];
    if (!records) {
      return false;
    }
    if (name === 'all.zip') {
      return response.end(advisoryZip(records));
    }
    if (name === 'modified_id.csv') {
      const lines = records.map(({ id, modified }) => `${modified},${id}\n`);
      return response.end(lines.sort().reverse().join(''));
    }
    return response.end(JSON.stringify(records.find(({ id }) => `${id}.json` === name)));
  };
}

/** An inventory's package, from text such as "npm dash 1.0.0". */
export function inventoryPackage(text: string, more = {}) {
  const [, ecosystem, name, version] = /^(.+) (\S+) (\S+)$/.exec(text);
  const usage = { direct: null, dev: null, path: [], unchecked: null };
  return { ecosystem, name, version, file: '/shop/lockfile', line: 1, ...usage, ...more };
}
