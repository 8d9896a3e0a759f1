import * as vscode from 'vscode';
import type { Answer } from '../../core/answer';
import { oneLine } from '../../core/escape';
import type { RatedFinding } from '../../core/findings';
import type { ListedPackage } from '../../core/impact';
import { packageFacts } from '../../core/impactText';
import { describeProblem, type Problem } from '../../core/problems';
import type { Scoring } from '../../core/models';
import type { Score } from '../../core/records';
import { summarize } from '../../core/summary';
import type { ReviewedSuppression } from '../../core/suppressions';
import { toDay } from '../../core/time';
import { type Assessment, hasExploit, replacementsOf } from '../../core/verdict';
import { truncate, verdictText } from '../../core/wording';

// The rows of the tools' replies. All text that someone else wrote goes under `untrusted`, and is cut short.

const MAX_TEXT = 300;
const MAX_LIST = 10;
const MAX_POINTS = 24;
const FACT_LIMITS = { items: MAX_LIST, versions: MAX_LIST, length: MAX_TEXT - 30 };

function untrusted(texts: Record<string, string | null | undefined>): object {
  return Object.fromEntries(
    Object.entries(texts).flatMap(([key, text]) => (text ? [[key, truncate(oneLine(text), MAX_TEXT)]] : [])),
  );
}

function rating(assessment: Assessment): object {
  const { score, cvss } = assessment;
  return {
    verdict: verdictText(assessment),
    score: score && { model: truncate(score.model, 20), value: score.score, percentile: score.percentile },
    cvss: cvss?.score ?? null,
  };
}

export function answerRow(answer: Answer, scoring: Scoring, listed: readonly ListedPackage[] = []): object {
  const { id, cveId, assessment, facts, caveats, asOf } = summarize(answer, scoring, false, FACT_LIMITS);
  const labelled = [...facts, ...packageFacts(listed, FACT_LIMITS)].map(
    ({ key, text }) => [key, text] as const,
  );
  const record = answer.records.find(({ identifier }) => identifier === cveId);
  return {
    id,
    cve: cveId === id ? undefined : (cveId ?? null),
    ...rating(assessment),
    known_exploited_since: toDay(record?.known_exploited_added_at) ?? undefined,
    public_exploit: (record && hasExploit(record)) || undefined,
    replaced_by: record && replacementsOf(record)[0],
    as_of: asOf,
    untrusted: untrusted({
      title: record?.cve_lens?.title,
      ...Object.fromEntries(labelled),
      description: record?.description ?? answer.advisory?.summary,
      gaps: caveats.join(' '),
    }),
  };
}

/** An even sample of a history as `[day, score]`, oldest first, with both of its ends. */
export function samplePoints(points: readonly Score[]): [string | null, number | null][] {
  const all = points
    .map(({ computed_at, score }): [string | null, number | null] => [toDay(computed_at), score ?? null])
    .sort(([a], [b]) => (a ?? '').localeCompare(b ?? ''));
  const step = Math.ceil(all.length / MAX_POINTS);
  return all.filter((_, index) => index % step === 0 || index === all.length - 1);
}

export function findingRow(rated: RatedFinding): object {
  const { finding, file, line } = rated;
  return {
    ...rating(rated.assessment),
    line,
    untrusted: untrusted({
      id: finding.vendor_issue_id,
      cves: finding.cve_identifiers?.slice(0, MAX_LIST).join(' '),
      package: finding.affected_package,
      version: rated.version,
      fixed_in: rated.fixedVersions.slice(0, MAX_LIST).join(' '),
      file: file ? vscode.workspace.asRelativePath(file) : finding.affected_file_path,
      asset: rated.origin === 'service' ? finding.asset_display_name : null,
      stale: rated.stale,
    }),
  };
}

export function suppressionRow(entry: ReviewedSuppression): object {
  const { status, verdict, suppressed_at, expires, line } = entry;
  return {
    status,
    needs_attention: entry.needsReview,
    verdict,
    cves: entry.cves.slice(0, MAX_LIST),
    suppressed_at,
    expires,
    line,
    untrusted: untrusted({
      id: entry.id,
      file: vscode.workspace.asRelativePath(entry.file),
      review: entry.message,
      reason: entry.reason,
    }),
  };
}

export function problemRows(problems: readonly Problem[]): object[] {
  return problems.slice(0, MAX_LIST).map((problem) => ({
    untrusted: untrusted({
      file: problem.file ? vscode.workspace.asRelativePath(problem.file) : null,
      message: describeProblem(problem),
    }),
  }));
}
