import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { formatNumber } from '../../src/model/wording';
import { MODIFIED, nvdYears } from '../../src/cve/feeds/nvdFiles';
import { bench, PRINT_PEAK_MEMORY, report } from '../support/bench';
import { runCli } from '../support/cli';
import { listen } from '../support/loopback';
import { sharedPath, startRealMirror } from '../support/shared';
import { tempFolder } from '../support/temp';

const RECORDS = Number(process.env.BENCH_RECORDS ?? 400_000);
const YEARS = nvdYears(Date.now());
const PER_YEAR = Math.ceil(RECORDS / YEARS.length);

/** Real records under new ids. `modified` repeats some of the last year. */
async function writeNvdFile(folder: string, name: string, real: string[]) {
  const [year, length] = name === MODIFIED ? [YEARS.at(-1), Math.ceil(PER_YEAR / 10)] : [name, PER_YEAR];
  const hash = createHash('sha256');
  function* parts() {
    for (let n = 0; n <= length; n++) {
      const record = real[(Number(year) * PER_YEAR + n) % real.length];
      const entry = `{"cve":${record.replace(/CVE-\d+-\d+/, `CVE-${year}-${1000 + n}`)}}`;
      const part = n === length ? ']}' : (n === 0 ? '{"vulnerabilities":[' : ',') + entry;
      hash.update(part);
      yield part;
    }
  }
  await pipeline(parts, createGzip({ level: 1 }), fs.createWriteStream(path.join(folder, `${name}.json.gz`)));
  fs.writeFileSync(path.join(folder, `${name}.meta`), `sha256:${hash.digest('hex')}\n`);
}

/** Kept between runs, as they take longer to make than to import. */
async function nvdFolder() {
  const folder = path.join(os.tmpdir(), `cve-lens-bench-nvd-${YEARS.length}x${PER_YEAR}`);
  if (!fs.existsSync(path.join(folder, `${MODIFIED}.meta`))) {
    fs.mkdirSync(folder, { recursive: true });
    const packed = fs.readFileSync(sharedPath('data/feeds/nvd.jsonl.gz'));
    const real = gunzipSync(packed).toString().trim().split('\n');
    for (const name of [...YEARS, MODIFIED]) {
      await writeNvdFile(folder, name, real);
    }
  }
  return folder;
}

bench(async () => {
  const [mirror, folder] = await Promise.all([startRealMirror(), nvdFolder()]);
  const server = await listen(({ url }, response) => {
    const name = /nvdcve-2\.0-(.+)/.exec(url)?.[1];
    return name
      ? fs.createReadStream(path.join(folder, name)).pipe(response)
      : response.writeHead(302, { location: mirror.url + url }).end();
  });
  const home = tempFolder({ 'memory.js': PRINT_PEAK_MEMORY });
  const output = await runCli(['sync', '--json'], {
    home,
    mirror: server.url,
    nodeFlags: ['-r', path.join(home, 'memory.js')],
  });
  assert.equal(output.status, 0, output.stderr);
  const [{ count }, peakKibibytes] = output.json();
  assert.equal(count, PER_YEAR * YEARS.length);
  report({
    measure: `Sync of ${formatNumber(count)} from the public feeds: peak memory`,
    value: (peakKibibytes * 1024) / 1e6,
    unit: 'MB',
    target: 300,
  });
});
