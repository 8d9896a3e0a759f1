import type { Answer } from '../model/answer';
import { oneLine } from '../base/escape';
import { exploitCounts } from '../model/exploits';
import { isCveId } from '../model/ids';
import type { Scoring } from '../model/models';
import { describeProblem } from '../model/problems';
import { BRIEF, type RecordFact, type FactLimits, productName, recordFacts } from './recordFacts';
import type { CveRecord } from '../model/records';
import { isNotFound, NOT_IN_SAMPLE } from '../model/sample';
import { mergeSourceProblems } from './lookUp/sourceProblems';
import { toDay } from '../base/time';
import {
  assess,
  assessAnswer,
  type Assessment,
  isExploited,
  replacementIds,
  unavailableSource,
  recordState,
  worstFirst,
} from '../model/verdict';
import {
  formatCvss,
  formatRankedScore,
  joinParts,
  listSome,
  opening,
  truncate,
  verdictText,
} from '../model/wording';

/** Below a title, less of the description is needed. */
const SHORT_DESCRIPTION = 200;
const MAX_TITLE_LENGTH = 120;
const MAX_SENTENCE_LENGTH = 150;

/** An answer in a few lines of plain text: what `show` says, and a hover in part. */
export interface Summary {
  readonly id: string;
  /** The CVE that the lines are about: the id itself, or its worst alias. */
  readonly cveId: string | undefined;
  readonly assessment: Assessment;
  /** The verdict and CVSS. */
  readonly headline: string;
  /** The reasons for the verdict, the title, the description, and the weakness. */
  readonly lines: readonly string[];
  /** The one of `lines` that is the record's title. */
  readonly title?: string;
  /** All of `lines` that a hover has room for: how the id leads to the CVE, and its title or first sentence. */
  readonly gist: string;
  /** The affected versions, the vendor's advice and CISA's decision. */
  readonly facts: readonly RecordFact[];
  /** What is unavailable, and what is still loading. */
  readonly caveats: readonly string[];
  readonly asOf: string | null;
}

/** @param isSample The answer is from the sample data of `npm start`. */
export function summarize(
  answer: Answer,
  scoring: Scoring,
  isSample = false,
  limits: FactLimits = BRIEF,
): Summary {
  const assessment = assessAnswer(answer, scoring);
  if (isSample && isNotFound(answer)) {
    const { id } = answer;
    return {
      id,
      cveId: undefined,
      assessment,
      headline: 'Not in the sample',
      lines: [NOT_IN_SAMPLE],
      gist: NOT_IN_SAMPLE,
      facts: [],
      caveats: [],
      asOf: null,
    };
  }
  const byVerdict = (a: CveRecord, b: CveRecord): number =>
    worstFirst(assess(a, scoring), assess(b, scoring));
  const records = answer.records.toSorted(byVerdict);
  const replaced = records.filter((each) => replacementIds(each).length > 0);
  const current = [...records, ...(answer.replacements ?? [])].filter(
    (each) => isExploited(each) || recordState(each) === 'published',
  );
  const [record] = (current.length > 0 ? current : records).toSorted(byVerdict);
  const isReplacement = record !== undefined && !records.includes(record);
  const { cvss } = assessment;
  const aboutAdvisory = isCveId(answer.id) ? [] : advisoryLines(answer, records);
  const lines = [
    ...aboutAdvisory,
    ...(isReplacement ? [replacementLine(replaced, record)] : []),
    ...(record ? recordLines(record, assess(record, scoring)) : []),
  ];
  return {
    id: answer.id,
    cveId: (isReplacement ? replaced[0] : record)?.id,
    assessment,
    headline: joinParts(verdictText(assessment), cvss && formatCvss(cvss)),
    lines: lines.filter(Boolean),
    gist: joinParts(...aboutAdvisory, record && recordGist(record, assessment)),
    title: record && recordTitle(record),
    facts: record ? recordFacts(record, limits) : [],
    caveats: mergeSourceProblems(answer.problems).map(describeProblem),
    asOf: toDay(record?.asOf),
  };
}

function advisoryLines({ advisory, problems }: Answer, records: readonly CveRecord[]): string[] {
  if (!advisory) {
    return advisory === null
      ? ['OSV has no advisory with this id.']
      : problems.length > 0
        ? []
        : ['No CVE is known for this id.'];
  }
  const withdrawn = advisory.withdrawn && 'This advisory was withdrawn.';
  if (records.length === 0) {
    return [
      opening(advisory.summary ?? ''),
      advisory.severity && !advisory.cvss ? `Severity: ${truncate(advisory.severity, 20)}` : '',
      withdrawn || 'It has no CVE, so no score and no exploitation data.',
    ];
  }
  return [joinParts(`Alias of ${truncate(records.map(({ id }) => id).join(', '), 120)}`, withdrawn)];
}

function replacementLine(replaced: readonly CveRecord[], { id }: CveRecord): string {
  const ids = truncate(replaced.map((each) => each.id).join(', '), 120);
  return `Replaced by ${id}, so ${ids} takes its verdict.`;
}

function recordLines(record: CveRecord, assessment: Assessment): string[] {
  const description = opening(record.description ?? '', recordTitle(record) ? SHORT_DESCRIPTION : undefined);
  switch (isExploited(record) ? 'published' : recordState(record)) {
    case 'rejected': {
      const replacements = replacementIds(record).join(', ');
      return [
        replacements ? `Replaced by ${replacements}.` : 'This id was rejected: it is not a vulnerability.',
        description,
      ];
    }
    case 'reserved':
      return ['This id is reserved: nothing about it has been published yet.'];
    case 'not-found':
      return ['No CVE with this id is known. Check it for a typo.'];
    case 'published':
      return record.state === null
        ? []
        : [
            reasonsLine(record, assessment),
            recordTitle(record) ?? '',
            description || 'No description is available.',
            joinParts(cvssOrigin(record, assessment), weakness(record), product(record)),
          ];
  }
}

function recordGist(record: CveRecord, assessment: Assessment): string | undefined {
  if (!isExploited(record) && recordState(record) !== 'published') {
    return recordLines(record, assessment)[0];
  }
  return recordTitle(record) ?? opening(record.description ?? '', MAX_SENTENCE_LENGTH, 1);
}

/** Some assigners use the description's first words as the title. */
function recordTitle({ title: stated, description }: CveRecord): string | undefined {
  const title = oneLine(stated ?? '');
  return title && !oneLine(description ?? '').startsWith(title)
    ? truncate(title, MAX_TITLE_LENGTH)
    : undefined;
}

/** The score, and the other reasons for the verdict. */
function reasonsLine(record: CveRecord, { score }: Assessment): string {
  const listed = toDay(record.knownExploitedAt);
  return joinParts(
    score ? formatRankedScore(score) : 'No score',
    listed ? `known exploited since ${listed}` : isExploited(record) && 'exploitation reported',
    record.kev?.ransomware && 'used by ransomware',
    ...exploitCounts(record),
  );
}

function cvssOrigin(record: CveRecord, { cvss }: Assessment): string {
  if (!cvss) {
    return unavailableSource(record, 'cve-list', 'nvd') ? 'CVSS unknown' : 'No CVSS';
  }
  const [source] = cvss.sources;
  return `CVSS${cvss.version ? ` v${truncate(cvss.version, 8)}` : ''}${source ? ` by ${truncate(source, 40)}` : ''}`;
}

function weakness({ cwes }: CveRecord): string | undefined {
  const [first] = cwes ?? [];
  return first && truncate([first.id, first.name].filter(Boolean).join(' '), 90);
}

/** For a record that does not list its affected versions. */
function product({ platforms, affected }: CveRecord): string | undefined {
  return affected?.length ? undefined : listSome((platforms ?? []).map(productName), 1);
}
