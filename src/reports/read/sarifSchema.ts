import * as v from 'valibot';
import { detail, reportList, text, texts } from './format';
import { score } from './scores';

const message = detail(v.object({ text, markdown: text }));
const index = detail(v.number());

const RuleSchema = v.object({
  id: text,
  deprecatedIds: texts,
  shortDescription: message,
  fullDescription: message,
  help: message,
  helpUri: text,
  properties: detail(
    v.object({
      tags: texts,
      purls: texts,
      'security-severity': score,
      cvssv2_score: score,
      cvssv3_baseScore: score,
      cvssv40_baseScore: score,
    }),
  ),
});

const LocationSchema = v.object({
  physicalLocation: detail(v.object({ artifactLocation: detail(v.object({ uri: text, index })) })),
  logicalLocations: detail(v.array(v.object({ fullyQualifiedName: text }))),
});

const ResultSchema = v.object({
  ruleId: text,
  ruleIndex: index,
  rule: detail(v.object({ id: text })),
  kind: text,
  baselineState: text,
  message,
  locations: reportList(LocationSchema),
  suppressions: reportList(v.object({ status: text, justification: text })),
  stacks: detail(v.array(v.object({ frames: reportList(v.object({ module: text })) }))),
  properties: detail(
    v.object({
      severity: text,
      name: text,
      version: text,
      cvssv2_score: score,
      cvssv3_baseSeverity: text,
      cvssv3_baseScore: score,
      cvssV3BaseScore: score,
      cvss: score,
    }),
  ),
});

const RunSchema = v.object({
  tool: v.object({ driver: v.object({ name: text, rules: reportList(RuleSchema) }) }),
  invocations: reportList(
    v.object({
      executionSuccessful: detail(v.boolean()),
      toolExecutionNotifications: detail(v.array(v.object({ level: text, message }))),
    }),
  ),
  artifacts: reportList(
    v.object({ location: detail(v.object({ uri: text })), properties: detail(v.object({ id1: text })) }),
  ),
  results: v.nullish(v.array(ResultSchema)),
  properties: detail(v.object({ imageName: text })),
});

export const SarifSchema = v.object({ runs: v.array(RunSchema) });

export type SarifRule = v.InferOutput<typeof RuleSchema>;
export type SarifLocation = v.InferOutput<typeof LocationSchema>;
export type SarifResult = v.InferOutput<typeof ResultSchema>;
export type Run = v.InferOutput<typeof RunSchema>;
