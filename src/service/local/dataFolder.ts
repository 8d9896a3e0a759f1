import { readdir } from 'node:fs/promises';
import path from 'node:path';
import * as v from 'valibot';
import { LensError, errorMessage } from '../../base/errors';
import type { Problem } from '../../model/problems';
import { parseCveId } from '../../model/ids';
import { append } from '../../base/lists';
import { parseCveQuery } from '../../query/parse';
import type {
  Change,
  CriticalIndicators,
  CveRecord,
  MalwareHash,
  SavedQuery,
  ScoreHistory,
} from '../../model/records';
import {
  FindingSchema,
  ChangeSchema,
  CriticalIndicatorsSchema,
  MalwareHashSchema,
  SavedQuerySchema,
  ScoreHistorySchema,
} from '../../wire/schemas';
import { MIB } from '../../base/sizes';
import { isObject, isTooDeep, MAX_NESTING, validate } from '../../base/validate';
import { readText } from '../../workspace/readFile';
import { normalizeDates } from './dates';
import type { Finding } from '../../model/findings';
import {
  fromWireChange,
  fromWireHistory,
  fromWireIndicators,
  fromWireQuery,
  ReceivedRecordSchema,
} from '../../wire/records';
import { fromWireFinding } from '../../wire/finding';

const VERSION = 1;
const MANIFEST = 'manifest.json';
const MAX_FILE_BYTES = 256 * MIB;

/** A team's own intelligence. The lists are by CVE id, and findings by their id in lower case. */
export class TeamData {
  readonly cves = new Map<string, CveRecord>();
  readonly findings = new Map<string, Finding>();
  readonly savedQueries = new Map<string, SavedQuery>();
  readonly malware = new Map<string, MalwareHash[]>();
  readonly indicators = new Map<string, CriticalIndicators[]>();
  readonly scoreHistories = new Map<string, ScoreHistory[]>();
  readonly changes = new Map<string, Change[]>();
}

const OfCveSchema = v.looseObject({ identifier: v.string() });

const QuerySchema = v.looseObject({
  ...SavedQuerySchema.entries,
  id: v.pipe(v.string(), v.nonEmpty()),
  query_string: v.string(),
});

/** How a line of each file is added. */
const FILES: Record<string, ((line: unknown, data: TeamData) => void) | undefined> = {
  'cves.jsonl': (line, { cves }) => {
    const [identifier, fields] = splitId(line);
    addOnce(cves, identifier, check(ReceivedRecordSchema, { identifier, ...fields }));
  },
  'findings.jsonl': (line, { findings }) => {
    const finding = check(FindingSchema, line);
    const ids = finding.cve_identifiers?.map(parseCveId) ?? [];
    addOnce(
      findings,
      finding.finding_id.toLowerCase(),
      fromWireFinding({ ...finding, cve_identifiers: ids }),
    );
  },
  'saved_queries.jsonl': (line, { savedQueries }) => {
    const query = check(QuerySchema, line);
    parseCveQuery(query.query_string);
    addOnce(savedQueries, query.id, fromWireQuery({ ...query, name: query.name ?? query.id }));
  },
  'malware.jsonl': (line, { malware }) => {
    const [identifier, fields] = splitId(line);
    append(malware, identifier, check(MalwareHashSchema, fields));
  },
  'critical_indicators.jsonl': (line, { indicators }) => {
    const [identifier, fields] = splitId(line);
    append(indicators, identifier, fromWireIndicators(check(CriticalIndicatorsSchema, fields)));
  },
  'score_history.jsonl': (line, { scoreHistories }) => {
    const [identifier, fields] = splitId(line);
    const history = check(ScoreHistorySchema, { identifier, ...fields });
    const scores = Object.values(history.scores ?? {}).flatMap((list) => list ?? []);
    if (scores.some(({ computed_at }) => !computed_at)) {
      throw new LensError('bad-input', 'Each score needs a computed_at such as 2026-08-16T00:00:00.000Z.');
    }
    append(scoreHistories, identifier, fromWireHistory(history));
  },
  'history.jsonl': (line, { changes }) => {
    // An entry with `data` names its CVE there.
    const inner =
      isObject(line) && isObject(line.data) ? { identifier: line.data.identifier, ...line } : line;
    const [identifier, fields] = splitId(inner);
    append(changes, identifier, fromWireChange(check(ChangeSchema, fields)));
  },
};

function check<T>(schema: v.GenericSchema<unknown, T>, value: unknown): T {
  return validate(schema, value, 'bad-input', 'It does not match the format');
}

function splitId(line: unknown): [id: string, fields: Record<string, unknown>] {
  const { identifier, ...fields } = check(OfCveSchema, line);
  return [parseCveId(identifier), fields];
}

function addOnce<T>(items: Map<string, T>, id: string, item: T): void {
  if (items.has(id)) {
    throw new LensError('bad-input', `An earlier line has the id ${id.slice(0, 60)} too.`);
  }
  items.set(id, item);
}

function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new LensError('bad-input', `It should be one complete JSON object (${errorMessage(cause)}).`, {
      cause,
    });
  }
  if (isTooDeep(value)) {
    throw new LensError('limit', `It is nested deeper than the limit of ${MAX_NESTING} levels.`);
  }
  return value;
}

function checkManifest(text: string): void {
  const { version } = check(v.object({ version: v.number() }), parseJson(text));
  if (version !== VERSION) {
    throw new LensError('bad-input', `This CVE Lens reads version ${VERSION} of the format, not ${version}.`);
  }
}

/** Reads every file, so that all bad lines are named at once. With an error, `data` is incomplete. */
export async function readDataFolder(folder: string): Promise<{ data: TeamData; problems: Problem[] }> {
  const names = await readdir(folder).catch((cause: unknown) => {
    throw new LensError('bad-input', `The data folder could not be read: ${errorMessage(cause)}.`, { cause });
  });
  const data = new TeamData();
  const problems: Problem[] = [];
  const noteError = (error: unknown, file: string, line?: number): void => {
    if (!(error instanceof LensError)) {
      throw error;
    }
    problems.push({ code: 'file-unreadable', severity: 'error', file, line, cause: error.message });
  };

  for (const name of names.sort()) {
    const file = path.resolve(folder, name);
    const add = /\.jsonl$/i.test(name) ? FILES[name.toLowerCase()] : undefined;
    try {
      if (name.toLowerCase() === MANIFEST) {
        checkManifest(await readText(file, MIB));
      } else if (add) {
        for (const [index, line] of (await readText(file, MAX_FILE_BYTES)).split(/\r\n?|\n/).entries()) {
          try {
            if (!/^\s*(#|\/\/|$)/.test(line)) {
              const value = parseJson(line.trim());
              normalizeDates(value);
              add(value, data);
            }
          } catch (error) {
            noteError(error, file, index + 1);
          }
        }
      } else if (/\.(json|jsonl|ndjson)(\.|$)/i.test(name)) {
        problems.push({ code: 'data-file-ignored', severity: 'note', file, names: Object.keys(FILES) });
      }
    } catch (error) {
      noteError(error, file);
    }
  }
  return { data, problems };
}
