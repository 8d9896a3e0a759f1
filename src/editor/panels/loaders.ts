import { summarizeChange, newestFirst } from '../../cve/changes';
import { LensError } from '../../base/errors';
import { decidingIds, type RatedFinding } from '../../model/findings';
import { isCveId } from '../../model/ids';
import type { Impact } from '../../model/impact';
import { type CallOptions, collect, type Intel } from '../../model/intel';
import type { SectionName, SectionValues, ShownFinding } from '../../webview/messages';
import type { Scoring } from '../../model/models';
import type { CveRecord } from '../../model/records';
import { verdictProblems } from '../../cve/lookUp/sourceProblems';
import { findingAssessor } from '../../model/verdict';
import { serviceFinding } from '../../scan/serviceFindings';
import type { LocalServices } from '../../service/local/localSource';
import { chooseIntel } from '../../service/local/source';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { showPath } from '../workspaceFiles';
import type { CodeUsage } from '../../model/codeUsage';

interface Request<T> {
  readonly engine: LocalServices;
  readonly findings: WorkspaceFindings;
  readonly scoring: Scoring;
  readonly options: CallOptions;
  /** Shows a first value while the rest is loading. */
  readonly onPartial: (value: T) => void;
}

type Loaders = {
  [Name in SectionName]: (
    id: string,
    request: Request<SectionValues[Name]>,
  ) => SectionValues[Name] | Promise<SectionValues[Name]>;
};

/** A longer list would block the editor while it is sent to the webview. */
const MAX_HASHES = 20_000;

const PRIORITY = 'asked';

/** Where each section's value comes from. */
export const LOADERS: Loaders = {
  source: (_id, { engine }) => (engine.service ? new URL(engine.service.url).host : null),

  async answer(id, { engine, findings, options: { signal }, onPartial }) {
    // The service answers for a CVE. Only OSV knows any other id.
    if (!isCveId(id) && !(await findings.impacts.maySend(id))) {
      return { ...(await engine.lookUpOne(id, { storedOnly: true, signal })), problems: [] };
    }
    onPartial(await engine.lookUpOne(id, { depth: 'quick', priority: PRIORITY, signal }));
    return engine.lookUpOne(id, { depth: 'full', priority: PRIORITY, signal });
  },

  impact: async (id, { findings }) => shownImpact(await findings.impacts.get(id)),

  indicators: (id, { engine, options }) => collect(chooseIntel(engine).criticalIndicators(id, options)),

  async malware(id, { engine, options }) {
    const hashes = [];
    for await (const hash of chooseIntel(engine).malware(id, options)) {
      if (hashes.length === MAX_HASHES) {
        options.onNotice?.({ code: 'list-shortened', severity: 'note', limit: MAX_HASHES });
        break;
      }
      hashes.push(hash);
    }
    return hashes;
  },

  scores: (id, { engine, options, onPartial }) =>
    chooseIntel(engine).scoreHistory(id, 'all', { ...options, onPartial }),

  async changes(id, { engine, options }) {
    // Each entry carries a whole record, which is dropped as soon as the entry is described.
    const changes = [];
    for await (const change of chooseIntel(engine).changeHistory(id, options)) {
      changes.push(summarizeChange(change));
    }
    return changes.sort(newestFirst);
  },

  async finding(id, request) {
    const listed = await findListed(id, request);
    if (listed?.origin === 'project') {
      return shownFinding(listed);
    }
    if (listed) {
      request.onPartial(shownFinding(listed));
    }
    const { engine, options, scoring } = request;
    const finding = await requireService(engine).finding(id, options);
    const located = listed ? { ...listed, ...finding } : serviceFinding(finding);
    const answers = await engine.lookUp(decidingIds(located), { priority: PRIORITY, signal: options.signal });
    const assessment = findingAssessor((each) => answers.get(each), scoring)(located);
    return shownFinding({ ...located, assessment });
  },

  async findingCves(id, request) {
    const { engine, options } = request;
    const listed = await findListed(id, request);
    if (listed?.origin !== 'project') {
      return requireService(engine).findingCves(id, options);
    }
    const answers = await engine.lookUp(decidingIds(listed), {
      depth: 'summary',
      priority: PRIORITY,
      signal: options.signal,
    });
    verdictProblems(answers.values(), request.scoring).forEach((problem) => options.onNotice?.(problem));
    return [...answers.values()].flatMap(({ records }): readonly CveRecord[] => records);
  },
};

export function listedFinding(findings: WorkspaceFindings, id: string): RatedFinding | undefined {
  return findings.current.findings.find((finding) => finding.id === id);
}

/** After a window reload, the panel is back before the list is. */
async function findListed(
  id: string,
  { findings }: { findings: WorkspaceFindings },
): Promise<RatedFinding | undefined> {
  if (!listedFinding(findings, id)) {
    await findings.load();
  }
  return listedFinding(findings, id);
}

function requireService({ service }: LocalServices): Intel {
  if (!service) {
    throw new LensError('not-found', "This finding is no longer in the workspace's reports.");
  }
  return service.intel;
}

function shownFinding(listed: RatedFinding): ShownFinding {
  return {
    ...listed,
    file: listed.file && showPath(listed.file),
    reports: listed.reports.map(showPath),
    codeUsage: listed.codeUsage && shownUsage(listed.codeUsage),
  };
}

function shownUsage(usage: CodeUsage): CodeUsage {
  const { sites, doubt } = usage;
  return {
    ...usage,
    sites: sites.map((site) => ({ ...site, file: showPath(site.file) })),
    doubt: doubt?.file ? { ...doubt, file: showPath(doubt.file) } : doubt,
  };
}

function shownImpact(impact: Impact): Impact {
  return {
    ...impact,
    packages: impact.packages.map((used) => ({
      ...used,
      file: used.file && showPath(used.file),
      codeUsage: used.codeUsage && shownUsage(used.codeUsage),
    })),
    problems: impact.problems.map((each) => (each.file ? { ...each, file: showPath(each.file) } : each)),
  };
}
