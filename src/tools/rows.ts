import { describeFindingFix } from '../model/fixStatus';
import type { Answer } from '../model/answer';
import { describeCopySource } from '../model/copySource';
import { oneLine } from '../base/escape';
import type { RatedFinding } from '../model/findings';
import { commandArguments, stepFindings, type FixStep } from '../model/fixPlan';
import { describeCommand, describeNotes, describeStep } from '../model/fixWording';
import { USER_SHELL } from '../platform/userShell';
import type { Impact, ListedPackage } from '../model/impact';
import { describeImpact, IMPACT_TITLES, packageFacts } from '../impact/wording';
import type { Scoring } from '../model/models';
import { summarize } from '../cve/summary';
import type { ReviewedSuppression } from '../model/suppressions';
import { toDay } from '../base/time';
import { type Assessment, hasExploit, replacementIds } from '../model/verdict';
import { count, joinParts, truncate, verdictLine, verdictText } from '../model/wording';
import { MAX_LIST, MAX_TEXT, type ToolRow, untrusted } from './reply';
import { type CodeUsage, describeCodeUsage, describeSite } from '../model/codeUsage';

type ShowPath = (file: string) => string;

/** Leaves room for "and 3 more products". */
const FACT_LIMITS = { items: MAX_LIST, versions: MAX_LIST, length: MAX_TEXT - 30 };

function rating(assessment: Assessment): object {
  const { score, cvss } = assessment;
  return {
    verdict: verdictText(assessment),
    score: score && { model: truncate(score.model, 20), value: score.score, percentile: score.percentile },
    cvss: cvss?.score ?? null,
  };
}

function fileAndLine(file: string | null | undefined, line: number | null): string | undefined {
  return file ? file + (line ? `:${line}` : '') : undefined;
}

function usageTexts(
  usage: CodeUsage | undefined,
  showPath: ShowPath,
): Record<string, string | string[] | undefined> {
  const sites = usage?.sites.map((site) => `${showPath(site.file)}:${site.line} (${describeSite(site)})`);
  return {
    usage_summary: usage && describeCodeUsage(usage, showPath),
    usage_sites: sites?.length ? sites : undefined,
  };
}

export function answerRow(answer: Answer, scoring: Scoring, listed: readonly ListedPackage[] = []): ToolRow {
  const { id, cveId, assessment, facts, caveats, asOf } = summarize(answer, scoring, false, FACT_LIMITS);
  const packages = packageFacts(listed, FACT_LIMITS);
  const record = answer.records.find((each) => each.id === cveId);
  const title = record?.title;
  const description = record?.description ?? answer.advisory?.summary;
  return {
    data: {
      id,
      cve: cveId === id ? undefined : (cveId ?? null),
      ...rating(assessment),
      known_exploited_since: toDay(record?.knownExploitedAt) ?? undefined,
      public_exploit: (record && hasExploit(record)) || undefined,
      replaced_by: record && replacementIds(record)[0],
      as_of: asOf,
      source: answer.copySource && `offline copy from ${describeCopySource(answer.copySource)}`,
      untrusted: untrusted({
        title,
        ...Object.fromEntries([...facts, ...packages].map(({ key, text }) => [key, text])),
        description,
        gaps: caveats.join(' '),
      }),
    },
    line: joinParts(
      id,
      cveId !== id && cveId,
      verdictLine(assessment),
      packages[0]?.text,
      title ?? description,
    ),
  };
}

export function findingRow(rated: RatedFinding, showPath: ShowPath): ToolRow {
  const { assessment, ecosystem, version, usage, line } = rated;
  const file = rated.file ? showPath(rated.file) : rated.displayPath;
  return {
    data: {
      ...rating(assessment),
      ecosystem,
      direct: usage.direct,
      dev: usage.dev,
      usage: rated.codeUsage?.kind ?? null,
      ...(rated.failsGate && { fails_gate: true }),
      line,
      untrusted: untrusted({
        id: rated.advisoryId,
        cves: rated.cveIds.slice(0, MAX_LIST).join(' '),
        title: rated.title,
        package: rated.packageName,
        version,
        fixed_in: rated.fixedVersions.slice(0, MAX_LIST).join(' '),
        file,
        path: usage.path.length > 1 ? usage.path : null,
        asset: rated.origin === 'service' ? rated.assetName : null,
        stale: rated.stale,
        ...usageTexts(rated.codeUsage, showPath),
      }),
    },
    line: joinParts(
      rated.advisoryId,
      verdictLine(assessment),
      [rated.packageName, version].filter(Boolean).join(' '),
      describeFindingFix(rated),
      rated.failsGate && 'fails the gate',
      rated.codeUsage?.kind && describeCodeUsage(rated.codeUsage, showPath),
      fileAndLine(file, line),
    ),
  };
}

export function suppressionRow(entry: ReviewedSuppression, showPath: ShowPath): ToolRow {
  const { id, status, verdict, suppressed_at, expires, line, needsReview, message } = entry;
  const file = showPath(entry.file);
  return {
    data: {
      status,
      needs_attention: needsReview,
      verdict,
      cves: entry.cves.slice(0, MAX_LIST),
      suppressed_at,
      expires,
      line,
      untrusted: untrusted({ id, file, review: message, reason: entry.reason }),
    },
    line: joinParts(id, needsReview && 'needs review', fileAndLine(file, line), message),
  };
}

export function impactRow(impact: Impact, showPath: ShowPath): ToolRow {
  const { id, status, packages } = impact;
  const details = describeImpact(impact, showPath);
  return {
    data: {
      id,
      status,
      total_packages: packages.length,
      packages: packages.slice(0, MAX_LIST).map((used) => ({
        status: used.status,
        suppressed: used.isSuppressed,
        usage: used.codeUsage?.kind ?? null,
        line: used.line,
        untrusted: untrusted({
          ecosystem: used.ecosystem,
          package: used.name,
          version: used.version,
          fixed_in: used.fixedVersion,
          file: used.file ? showPath(used.file) : used.asset,
          ...usageTexts(used.codeUsage, showPath),
        }),
      })),
      untrusted: untrusted({ details }),
    },
    line: joinParts(
      id,
      IMPACT_TITLES[status],
      packages.length > 1 && count(packages.length, 'package'),
      details,
    ),
  };
}

export function stepRow(step: FixStep, showPath: ShowPath): ToolRow {
  const { action, ecosystem, name, from, to, isMajor, verdict, line, command, moreCommands, path } = step;
  const file = step.file && showPath(step.file);
  const ids = [...new Set(stepFindings(step).map(({ id }) => id))];
  return {
    data: {
      action,
      ecosystem,
      major: isMajor,
      verdict,
      verified: step.verified,
      findings: ids.length,
      line,
      untrusted: {
        ...untrusted({
          package: name,
          from,
          to,
          fixed_in: step.fixedIn,
          targets: step.targets,
          file,
          [action === 'none' ? 'unfixed' : 'clears']: ids,
          path: path.length > 1 ? path : null,
          notes: describeNotes(step),
        }),
        // A command that is cut short does something else.
        command: command ? commandArguments(command).map(oneLine) : undefined,
        more_commands:
          moreCommands.length > 0
            ? moreCommands.slice(0, MAX_LIST).map((each) => ({
                folder: oneLine(showPath(each.folder)) || '.',
                command: commandArguments(each).map(oneLine),
              }))
            : undefined,
      },
    },
    line: joinParts(
      describeStep(step),
      fileAndLine(file, line),
      command && `then run: ${describeCommand(command, USER_SHELL)}`,
      describeNotes(step).join(' '),
    ),
  };
}
