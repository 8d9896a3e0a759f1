import { toJsonSchemaDefs } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { SCORING_MODELS } from '../../model/models';
import * as records from '../../wire/schemas';
import { BULK_FILE_NAME } from './bulkFile';
import { JSON_LINES, NOTICE_HEADER, SEVERITY_HEADER } from './exchange';

const SCHEMAS = {
  CveRecord: records.CveRecordSchema,
  Score: records.ScoreSchema,
  Cvss: records.CvssSchema,
  Cwe: records.CweSchema,
  FrameworkModule: records.FrameworkModuleSchema,
  CodeRepo: records.CodeRepoSchema,
  MalwareHash: records.MalwareHashSchema,
  CriticalIndicators: records.CriticalIndicatorsSchema,
  ScoreHistory: records.ScoreHistorySchema,
  // A client also reads branded names in `data`, which this server never sends.
  Change: v.looseObject({ ...records.ChangeSchema.entries, data: v.nullish(records.CveRecordSchema) }),
  Finding: records.FindingSchema,
  SavedQuery: records.SavedQuerySchema,
  SavedQueries: v.object({ saved_queries: v.array(records.SavedQuerySchema) }),
  Error: records.ErrorBodySchema,
};

const ERRORS = {
  400: ['InvalidParameter', '`invalid_parameter`: the message names it'],
  401: ['Unauthorized', '`missing_token` or `invalid_token`'],
  403: ['Forbidden', '`forbidden`: the server has no `global` scores'],
  404: ['NotFound', '`not_found`'],
  503: ['Unavailable', '`unavailable`: nothing is stored, and the feed or report is unavailable'],
} as const;

type Name = keyof typeof SCHEMAS;

const ref = (name: Name): object => ({ $ref: `#/components/schemas/${name}` });
const asJson = (schema: object): object => ({ 'application/json': { schema } });
const one = (name: Name): object => asJson(ref(name));
const list = (name: Name): object => asJson({ type: 'array', items: ref(name) });
const lines = (name: Name): object => ({ ...list(name), [JSON_LINES]: { schema: ref(name) } });

const ok = (content: object): object => ({
  200: {
    description: JSON_LINES in content ? 'A JSON array or JSON Lines, depending on `Accept`' : 'Success',
    headers: {
      [NOTICE_HEADER]: { $ref: '#/components/headers/Notice' },
      [SEVERITY_HEADER]: { $ref: '#/components/headers/NoticeSeverity' },
    },
    content,
  },
});

const inPath = (name: string, schema: object = {}): object => ({
  name,
  in: 'path',
  required: true,
  schema: { type: 'string', ...schema },
});

const model = (required: boolean, ...more: string[]): object => ({
  name: 'scoring_model',
  in: 'query',
  required,
  schema: { type: 'string', enum: [...SCORING_MODELS, ...more] },
});

const CVE_ID = inPath('cve_id', { examples: ['CVE-2021-44228'] });
const FINDING_ID = inPath('finding_id', { format: 'uuid' });
const QUERY = { name: 'q', in: 'query', schema: { type: 'string', examples: ['verdict:exploited'] } };

interface Operation {
  readonly path: string;
  readonly summary: string;
  readonly parameters?: readonly object[];
  readonly responses: object;
  readonly errors?: readonly (keyof typeof ERRORS)[];
  readonly isPublic?: boolean;
}

const OPERATIONS: Record<string, Operation> = {
  getCve: {
    path: '/api/cves/{cve_id}',
    summary: 'One CVE record',
    parameters: [CVE_ID],
    responses: ok(one('CveRecord')),
    errors: [400, 404, 503],
  },
  getMalware: {
    path: '/api/cves/{cve_id}/malware',
    summary: 'Hashes of malware that uses a CVE',
    parameters: [CVE_ID],
    responses: ok(lines('MalwareHash')),
    errors: [400, 404],
  },
  getCriticalIndicators: {
    path: '/api/cves/{cve_id}/critical_indicators',
    summary: "The factors that increase or decrease a CVE's score",
    parameters: [CVE_ID],
    responses: ok(lines('CriticalIndicators')),
    errors: [400, 404],
  },
  getScoreHistory: {
    path: '/api/cves/{cve_id}/score_history',
    summary: "A CVE's scores over time, newest first",
    parameters: [CVE_ID, model(true, 'all')],
    responses: ok(one('ScoreHistory')),
    errors: [400, 403, 404, 503],
  },
  getChangeHistory: {
    path: '/api/cves/{cve_id}/history',
    summary: 'Changes to a CVE record, newest first',
    parameters: [CVE_ID],
    responses: ok(lines('Change')),
    errors: [400, 404],
  },
  getAllCves: {
    path: '/api/cves/all',
    summary: 'A link to the bulk file of all CVEs',
    responses: {
      202: { description: 'The file is being written. Try again later' },
      302: {
        description: 'The file is ready',
        headers: { Location: { description: 'Needs no token, and expires', schema: { type: 'string' } } },
      },
    },
  },
  getFinding: {
    path: '/api/findings/{finding_id}',
    summary: 'One finding',
    parameters: [FINDING_ID],
    responses: ok(one('Finding')),
    errors: [404],
  },
  searchFindings: {
    path: '/api/findings/search',
    summary: 'The findings that match a query, worst first',
    parameters: [QUERY, model(false)],
    responses: ok(list('Finding')),
    errors: [400, 503],
  },
  getFindingCves: {
    path: '/api/findings/{finding_id}/cves',
    summary: "The records of a finding's CVEs",
    parameters: [FINDING_ID],
    responses: ok(list('CveRecord')),
    errors: [404],
  },
  getSavedQueries: {
    path: '/api/saved_queries',
    summary: 'The shared saved queries',
    responses: ok(one('SavedQueries')),
  },
  runSavedQuery: {
    path: '/api/saved_queries/{id}',
    summary: 'The CVEs that match a saved query, highest score first',
    parameters: [inPath('id'), model(false)],
    responses: ok(lines('CveRecord')),
    errors: [400, 404],
  },
  downloadAllCves: {
    path: `/downloads/{key}/${BULK_FILE_NAME}`,
    summary: 'The bulk file of all CVEs: gzipped JSON Lines, one record per line',
    parameters: [inPath('key')],
    responses: ok({ 'application/gzip': {} }),
    errors: [404],
    isPublic: true,
  },
};

function describeRoute([operationId, operation]: [string, Operation]): [string, object] {
  const { path, responses, errors = [], isPublic, ...described } = operation;
  const failures = (isPublic ? errors : [401 as const, ...errors]).map(
    (status) => [status, { $ref: `#/components/responses/${ERRORS[status][0]}` }] as const,
  );
  const get = { operationId, ...described, responses: { ...responses, ...Object.fromEntries(failures) } };
  return [path, { get: isPublic ? { ...get, security: [] } : get }];
}

/** The OpenAPI description, from the schemas that check the data. */
export function describeApi(): object {
  return {
    openapi: '3.1.0',
    info: {
      title: 'CVE Lens intelligence API',
      version: '1',
      description: 'The API of `cve-lens serve`. Any field but an id may be missing or null: it is unknown.',
      license: { name: 'MIT', identifier: 'MIT' },
    },
    security: [{ token: [] }],
    paths: Object.fromEntries(Object.entries(OPERATIONS).map(describeRoute)),
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      headers: {
        NoticeSeverity: {
          description: 'Sent with a notice. After a `warning`, a gate must not pass on this response',
          schema: { type: 'string', enum: ['note', 'warning'] },
        },
        Notice: {
          description: 'Why the response is incomplete, if it is. Percent-encoded',
          schema: { type: 'string' },
        },
      },
      responses: Object.fromEntries(
        Object.values(ERRORS).map(([name, description]) => [name, { description, content: one('Error') }]),
      ),
      schemas: toJsonSchemaDefs(SCHEMAS, {
        target: 'draft-2020-12',
        overrideRef: ({ referenceId }) => `#/components/schemas/${referenceId}`,
      }),
    },
  };
}
