import { mapValues } from 'es-toolkit';
import * as v from 'valibot';
import { jsonLine } from '../base/pieces';
import type * as model from '../model/records';
import * as wire from './schemas';

// Reading a record and writing it again gives the same JSON: what was absent is undefined, which JSON leaves out.

type Wire<Schema extends v.GenericSchema> = v.InferOutput<Schema>;

/** The members that the schema does not name. Undefined if there are none, as is usual. */
export function findUnknownMembers(
  value: object,
  { entries }: { readonly entries: object },
): Record<string, unknown> | undefined {
  for (const key in value) {
    if (!Object.hasOwn(entries, key)) {
      return Object.fromEntries(Object.entries(value).filter(([name]) => !Object.hasOwn(entries, name)));
    }
  }
  return undefined;
}

/** A schema that checks the wire shape, and gives our own. */
export function converting<From, To>(
  schema: v.GenericSchema<unknown, From>,
  convert: (value: From) => To,
): v.GenericSchema<unknown, To> {
  return v.pipe(schema, v.transform(convert));
}

export function fromWireScore(score: Wire<typeof wire.ScoreSchema>): model.Score {
  return {
    score: score.score,
    percentile: score.percentile,
    computedAt: score.computed_at,
    unknownMembers: findUnknownMembers(score, wire.ScoreSchema),
  };
}

function toWireScore(each: model.Score): Wire<typeof wire.ScoreSchema> {
  return {
    score: each.score,
    percentile: each.percentile,
    computed_at: each.computedAt,
    ...each.unknownMembers,
  };
}

export function fromWireScores(scores: wire.WireRecord['scores']): model.CveRecord['scores'] {
  return scores && mapValues(scores, (score) => score && fromWireScore(score));
}

export function toWireScores(scores: model.CveRecord['scores']): wire.WireRecord['scores'] {
  return scores && mapValues(scores, (score) => score && toWireScore(score));
}

export function fromWireCwe(cwe: Wire<typeof wire.CweSchema>): model.Cwe {
  return {
    id: cwe.identifier,
    name: cwe.name,
    description: cwe.description,
    categoryName: cwe.category_name,
    categoryId: cwe.category_id,
    unknownMembers: findUnknownMembers(cwe, wire.CweSchema),
  };
}

export function toWireCwe(cwe: model.Cwe): Wire<typeof wire.CweSchema> {
  return {
    identifier: cwe.id,
    name: cwe.name,
    description: cwe.description,
    category_name: cwe.categoryName,
    category_id: cwe.categoryId,
    ...cwe.unknownMembers,
  };
}

export function fromWireModule(module: Wire<typeof wire.FrameworkModuleSchema>): model.FrameworkModule {
  return {
    name: module.name,
    fullName: module.fullname,
    description: module.description,
    disclosedOn: module.disclosure_date,
    modifiedAt: module.mod_time,
    url: module.url,
    unknownMembers: findUnknownMembers(module, wire.FrameworkModuleSchema),
  };
}

export function toWireModule(module: model.FrameworkModule): Wire<typeof wire.FrameworkModuleSchema> {
  return {
    name: module.name,
    fullname: module.fullName,
    description: module.description,
    disclosure_date: module.disclosedOn,
    mod_time: module.modifiedAt,
    url: module.url,
    ...module.unknownMembers,
  };
}

export function fromWireRepo(repo: Wire<typeof wire.CodeRepoSchema>): model.CodeRepo {
  return {
    repo: repo.repo,
    prediction: repo.prediction,
    predictedAt: repo.predicted_at,
    createdAt: repo.repo_created_at,
    url: repo.url,
    unknownMembers: findUnknownMembers(repo, wire.CodeRepoSchema),
  };
}

export function toWireRepo(repo: model.CodeRepo): Wire<typeof wire.CodeRepoSchema> {
  return {
    repo: repo.repo,
    prediction: repo.prediction,
    predicted_at: repo.predictedAt,
    repo_created_at: repo.createdAt,
    url: repo.url,
    ...repo.unknownMembers,
  };
}

export function fromWireRecord(record: wire.WireRecord): model.CveRecord {
  const { exploits, research_team_project: project, cve_lens: own } = record;
  const { kev, affected, ssvc } = own ?? {};
  return {
    id: record.identifier,
    state: own?.state,
    asOf: own?.as_of,
    missingSources: own?.missing,
    // A time that can't be read counts as old.
    staleSources: own?.stale ? mapValues(own.stale, (time) => Date.parse(time) || 0) : undefined,
    kev: kev && {
      dueDate: kev.due_date,
      requiredAction: kev.required_action,
      ransomware: kev.ransomware,
      name: kev.name,
      unknownMembers: findUnknownMembers(kev, wire.KevListingSchema),
    },
    title: own?.title,
    affected:
      affected &&
      affected.map((each) => ({
        vendor: each.vendor,
        product: each.product,
        package: each.package,
        versions: each.versions,
        except: each.except,
        defaultStatus: each.default_status,
        unknownMembers: findUnknownMembers(each, wire.AffectedProductSchema),
      })),
    solutions: own?.solutions,
    workarounds: own?.workarounds,
    ssvc: ssvc && {
      exploitation: ssvc.exploitation,
      automatable: ssvc.automatable,
      technicalImpact: ssvc.technical_impact,
      decidedAt: ssvc.decided_at,
      unknownMembers: findUnknownMembers(ssvc, wire.SsvcSchema),
    },
    description: record.description,
    cvss: record.cvss,
    cwes: record.cwes && record.cwes.map(fromWireCwe),
    platforms: record.platforms,
    references: record.references,
    tags: record.tags,
    reservedAt: record.reserved_at,
    publishedAt: record.published_at,
    updatedAt: record.last_updated_at,
    replacedBy: record.replacement_cve,
    scores: fromWireScores(record.scores),
    exploits: exploits && {
      modules: exploits.framework_modules && exploits.framework_modules.map(fromWireModule),
      archive: exploits.exploit_archive,
      repos: exploits.code_repos && exploits.code_repos.map(fromWireRepo),
      unknownMembers: findUnknownMembers(exploits, wire.ExploitsSchema),
    },
    knownExploitedAt: record.known_exploited_added_at,
    hasActivity: record.has_exploitation_activity,
    activity: record.exploitation_activity,
    lastActivityOn: record.most_recent_exploitation_activity_date,
    activitySourceCount: record.exploitation_activity_source_count,
    scannerCount: record.scanner_vulnerability_count,
    bountyReportCount: record.bounty_platform_reports_submitted,
    researchProject: project && {
      present: project.present,
      patchedAt: project.patched_at,
      unknownMembers: findUnknownMembers(project, wire.ResearchProjectSchema),
    },
    unknownMembers: findUnknownMembers(record, wire.CveRecordSchema),
    newerMembers: own ? findUnknownMembers(own, wire.CveLensSchema) : undefined,
  };
}

export function toWireRecord(record: model.CveRecord): wire.WireRecord {
  const { exploits, researchProject: project } = record;
  return {
    identifier: record.id,
    description: record.description,
    cvss: record.cvss,
    references: record.references,
    has_exploitation_activity: record.hasActivity,
    exploitation_activity: record.activity,
    tags: record.tags,
    cwes: record.cwes && record.cwes.map(toWireCwe),
    reserved_at: record.reservedAt,
    published_at: record.publishedAt,
    last_updated_at: record.updatedAt,
    known_exploited_added_at: record.knownExploitedAt,
    scanner_vulnerability_count: record.scannerCount,
    research_team_project: project && {
      present: project.present,
      patched_at: project.patchedAt,
      ...project.unknownMembers,
    },
    exploits: exploits && {
      framework_modules: exploits.modules && exploits.modules.map(toWireModule),
      exploit_archive: exploits.archive,
      code_repos: exploits.repos && exploits.repos.map(toWireRepo),
      ...exploits.unknownMembers,
    },
    bounty_platform_reports_submitted: record.bountyReportCount,
    scores: toWireScores(record.scores),
    platforms: record.platforms,
    most_recent_exploitation_activity_date: record.lastActivityOn,
    exploitation_activity_source_count: record.activitySourceCount,
    replacement_cve: record.replacedBy,
    cve_lens: membersBeyondApi(record),
    ...record.unknownMembers,
  };
}

function membersBeyondApi(record: model.CveRecord): wire.WireRecord['cve_lens'] {
  const { kev, affected, ssvc, staleSources } = record;
  const members = {
    state: record.state,
    as_of: record.asOf,
    missing: record.missingSources,
    stale: staleSources && mapValues(staleSources, (time = 0) => new Date(time).toISOString()),
    kev: kev && {
      due_date: kev.dueDate,
      required_action: kev.requiredAction,
      ransomware: kev.ransomware,
      name: kev.name,
      ...kev.unknownMembers,
    },
    title: record.title,
    affected:
      affected &&
      affected.map(({ vendor, product, versions, except, ...each }) => ({
        vendor,
        product,
        package: each.package,
        versions,
        except,
        default_status: each.defaultStatus,
        ...each.unknownMembers,
      })),
    solutions: record.solutions,
    workarounds: record.workarounds,
    ssvc: ssvc && {
      exploitation: ssvc.exploitation,
      automatable: ssvc.automatable,
      technical_impact: ssvc.technicalImpact,
      decided_at: ssvc.decidedAt,
      ...ssvc.unknownMembers,
    },
    ...record.newerMembers,
  };
  return Object.values(members).some((member) => member !== undefined) ? members : undefined;
}

/** A line of a bulk file. */
export function recordLine(record: model.CveRecord): string {
  return jsonLine(toWireRecord(record));
}

/** Reads a record with neutral or branded names. */
export const ReceivedRecordSchema = converting(wire.AnyCveRecordSchema, fromWireRecord);

export function fromWireIndicators(
  each: Wire<typeof wire.CriticalIndicatorsSchema>,
): model.CriticalIndicators {
  const data = each.critical_indicators_data;
  return {
    model: each.scoring_model,
    byCategory:
      data &&
      mapValues(
        data,
        (indicator) =>
          indicator && {
            weightCategory: indicator.weight_category,
            weight: indicator.weight,
            detail: indicator.detail,
            unknownMembers: findUnknownMembers(indicator, wire.IndicatorSchema),
          },
      ),
    unknownMembers: findUnknownMembers(each, wire.CriticalIndicatorsSchema),
  };
}

export function toWireIndicators(each: model.CriticalIndicators): Wire<typeof wire.CriticalIndicatorsSchema> {
  return {
    scoring_model: each.model,
    critical_indicators_data:
      each.byCategory &&
      mapValues(
        each.byCategory,
        (indicator) =>
          indicator && {
            weight_category: indicator.weightCategory,
            weight: indicator.weight,
            detail: indicator.detail,
            ...indicator.unknownMembers,
          },
      ),
    ...each.unknownMembers,
  };
}

export function fromWireChange(change: Wire<typeof wire.ChangeSchema>): model.Change {
  return {
    record: change.data && fromWireRecord(change.data),
    diff: change.diff,
    generatedAt: change.generated_at,
    unknownMembers: findUnknownMembers(change, wire.ChangeSchema),
  };
}

export function toWireChange(change: model.Change): Wire<typeof wire.ChangeSchema> {
  const { record, diff, generatedAt, unknownMembers } = change;
  return { data: record && toWireRecord(record), diff, generated_at: generatedAt, ...unknownMembers };
}

export function fromWireHistory({
  identifier,
  scores,
}: Wire<typeof wire.ScoreHistorySchema>): model.ScoreHistory {
  return { id: identifier, scores: scores && mapValues(scores, (list) => list && list.map(fromWireScore)) };
}

export function toWireHistory({ id, scores }: model.ScoreHistory): Wire<typeof wire.ScoreHistorySchema> {
  return { identifier: id, scores: scores && mapValues(scores, (list) => list && list.map(toWireScore)) };
}

export function fromWireQuery(query: Wire<typeof wire.SavedQuerySchema>): model.SavedQuery {
  const { id, name, url, query_string: text } = query;
  return { id, name, url, text, unknownMembers: findUnknownMembers(query, wire.SavedQuerySchema) };
}

export function toWireQuery(query: model.SavedQuery): Wire<typeof wire.SavedQuerySchema> {
  return {
    id: query.id,
    name: query.name,
    url: query.url,
    query_string: query.text,
    ...query.unknownMembers,
  };
}
