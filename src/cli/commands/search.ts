import { type Command, InvalidArgumentError } from 'commander';
import { LensError } from '../../base/errors';
import { oneLine } from '../../base/escape';
import { inPieces } from '../../base/pieces';
import { ratingCells } from '../../cve/export';
import type { Scoring } from '../../model/models';
import type { CveRecord } from '../../model/records';
import { formatNumber, opening, truncate } from '../../model/wording';
import { withEngine } from '../engine';
import { sharedOptions } from '../options';
import { isOutputClosed, toJsonLine, warn, write } from '../output';
import type { Copy } from '../../cve/copy/store/copy';
import type { ConnectedService } from '../../cve/lookUp/idLookUp';
import { toWireRecord } from '../../wire/records';
import { withPolicies } from '../policy';

const DEFAULT_LIMIT = 100;

/** Fixed, so that rows are printed as they are found. The description takes the rest of the line. */
const COLUMN_WIDTHS = [16, 17, 14, 18];
const MIN_DESCRIPTION_WIDTH = 40;
const WIDTH_WITHOUT_TERMINAL = 200;

const EXAMPLES = `
Examples:
  cve-lens search 'vendor:apache score:>10 -verdict:exploited'
  cve-lens search '"remote code execution" published_at:>=2024-01-01' --limit 0 --json

Keys: verdict, score, vendor, product, cvss_score, cvss_v3_score, cvss_v4_score, published_at,
cwe, has_exploit, exploitation_activity`;

export function addSearch(program: Command): void {
  program
    .command('search')
    .description('search the offline copy of all CVEs, highest score first')
    .argument('<query...>', 'words, "phrases" and key:value terms; a leading - negates one')
    .option('--limit <n>', 'the maximum number of results to print; 0 for all', parseLimit, DEFAULT_LIMIT)
    // A negated term looks like an option.
    .allowUnknownOption()
    .addHelpText('after', EXAMPLES)
    .action((terms: string[], { limit }: { limit: number }, command: Command) =>
      search(joinQuery(terms), limit || Infinity, command),
    );
}

function parseLimit(text: string): number {
  if (!/^\d{1,15}$/.test(text)) {
    throw new InvalidArgumentError('It must be a whole number; 0 is for all.');
  }
  return Number(text);
}

function joinQuery(terms: string[]): string {
  const option = terms.find((term) => /^--[a-z]/i.test(term));
  if (option) {
    throw new LensError('bad-input', `Unknown option ${truncate(option, 40)}. See "cve-lens search --help".`);
  }
  return terms.filter((term) => term !== '--').join(' ');
}

async function search(query: string, limit: number, command: Command): Promise<void> {
  const options = await withPolicies(sharedOptions(command), ['.']);
  const { streamCves } = await import('../../cve/search');
  await withEngine(options, async (engine) => {
    let amount = 0;
    // One more than the limit shows whether there are more.
    const records = streamCves(engine, query, options, { limit: limit + 1, blocking: true });
    const line = (record: CveRecord): string =>
      options.json ? toJsonLine(toWireRecord(record)) : `${row(record, options)}\n`;
    for await (const piece of inPieces(records, (record) => (++amount <= limit ? line(record) : ''))) {
      await write(piece);
      if (isOutputClosed()) {
        return;
      }
    }
    if (!options.json && amount === 0) {
      warn('No CVE matches.');
    }
    if (!options.json && amount > limit) {
      warn(`There are more matches than the limit of ${formatNumber(limit)}. Use --limit 0 for all.`);
    }
    await printScope(engine, options.json ?? false);
  });
}

function row(record: CveRecord, scoring: Scoring): string {
  const cells = ratingCells(record, scoring);
  const start = cells.map((cell, column) => `${oneLine(cell).padEnd(COLUMN_WIDTHS[column] ?? 0)}  `).join('');
  const width = process.stdout.isTTY ? process.stdout.columns : WIDTH_WITHOUT_TERMINAL;
  return (
    start + oneLine(opening(record.description ?? '', Math.max(MIN_DESCRIPTION_WIDTH, width - start.length)))
  );
}

/** Says what was searched. A script is told only when that is less than it may expect. */
async function printScope(
  { copy, service }: { readonly copy: Copy; readonly service: ConnectedService | undefined },
  quiet: boolean,
): Promise<void> {
  const { describeCopy, describeMissingFeeds } = await import('../../cve/copy/describe');
  const info = copy.info();
  if (!info) {
    warn(
      service
        ? `There is no offline copy, and the service has no search for CVEs: only those cached from ${service.url} ` +
            'were searched. Run "cve-lens sync" to download all of its CVEs.'
        : 'There is no offline copy, so only the cached CVEs were searched. Run "cve-lens sync" to download all.',
    );
  } else if (service && info.source !== service.url) {
    warn(
      `Searched the offline copy, not ${service.url}: ${describeCopy(info)}. "cve-lens sync" replaces it.`,
    );
  } else if (!quiet || describeMissingFeeds(info)) {
    warn(`Searched the offline copy: ${describeCopy(info)}.`);
  }
}
