import path from 'node:path';
import * as vscode from 'vscode';
import type { Decision } from '../../model/decisions';
import { LensError } from '../../base/errors';
import { plainLabel } from '../../base/escape';
import type { FileUpdate } from '../../base/fileChange';
import { findingIds, isSuppressible, type LocatedFinding, type RatedFinding } from '../../model/findings';
import { describeProblemAt } from '../../model/problems';
import type { EntryKey } from '../../model/suppressions';
import { count } from '../../model/wording';
import type { Destination, Destinations, DestinationChoice } from '../../suppressions/destinations';
import { EntryMatcher } from '../../suppressions/entryMatcher';
import { configuredAuthor } from '../../workspace/git';
import { retryIfChanged } from '../../workspace/writeFiles';
import { loadPolicies } from '../../scan/policy/load';
import { strictestRules } from '../../suppressions/objections';
import { toDecision } from '../../suppressions/mismatches';
import { type AppliedChange, ChangeApplier, refuseUnsaved } from '../applyChanges';
import type { FindingTarget } from '../commands';
import type { CveData } from '../cveData';
import type { WorkspaceFindings } from '../findings/workspaceFindings';
import { rootsOnDisk, showPath } from '../workspaceFiles';
import type { LiveReview } from './liveReview';
import { askAuthor, askDestinations, askExpiry, askReason, askResolution } from './prompts';
import { describeCodeUsage } from '../../model/codeUsage';
import { oneLine } from '../../base/escape';

/** Suppress and Unsuppress: one decision, written to the ignore files of all scanners at once. */
export class SuppressActions implements vscode.Disposable {
  private readonly applier = new ChangeApplier();

  constructor(
    private readonly cveData: CveData,
    private readonly live: LiveReview,
    private readonly findings: Pick<WorkspaceFindings, 'current' | 'load'>,
  ) {}

  async suppress(targets: readonly FindingTarget[]): Promise<void> {
    const findings = await this.findingsOf(targets);
    const selection = await this.select(findings);
    const title = `Suppress ${describeFindings(findings)}`;
    const isExploited = findings.some(({ assessment }) => assessment.verdict === 'exploited');
    const resolution = await askResolution(title, isExploited);
    if (!resolution) {
      return;
    }
    const { workers } = await this.cveData.engine();
    const found = await workers.run('findDestinations', { ...selection, kind: resolution.kind });
    const chosen = await askDestinations(title, found.destinations);
    if (!chosen) {
      return;
    }
    // Before the user types a reason that would then be lost.
    chosen.destinations.forEach(({ file }) => refuseUnsaved(file));
    await workers.run('checkIgnoreFiles', chosen.destinations);
    const details = await askDetails(
      title,
      resolution,
      chosen.destinations,
      selection.rules?.maxDays,
      describeEvidence(findings),
    );
    if (details) {
      const decision = { ...details, resolution, scope: chosen.scope };
      await this.write({ ...found, destinations: chosen.destinations }, decision, findings);
    }
  }

  async unsuppress(targets: readonly FindingTarget[]): Promise<void> {
    const findings = await this.findingsOf(targets);
    const matcher = new EntryMatcher((await this.live.reviewAll()).entries, workspaceRoots());
    const entries = new Set(findings.flatMap((finding) => matcher.entriesFor(finding)));
    if (entries.size === 0) {
      throw new LensError(
        'not-found',
        'No ignore file here has an entry for this finding. If its report marks it as suppressed, change that in the scanner.',
      );
    }
    const keys = [...entries].map(({ file, id, occurrence, entry: { format, home } }) => ({
      file,
      format,
      home,
      id,
      occurrence,
    }));
    keys.forEach(({ file }) => refuseUnsaved(file));
    const chosen = new Set(findings.map((finding) => finding.id));
    const others = this.findings.current.findings.filter((other) => {
      const own = other.suppressed && !chosen.has(other.id) ? matcher.entriesFor(other) : [];
      return own.some((entry) => entries.has(entry));
    });
    const { workers } = await this.cveData.engine();
    const selection = await this.select(findings.filter(isSuppressible));
    const { destinations } = await workers.run('findDestinations', { ...selection, kind: 'risk-accepted' });
    const records = destinations.filter(({ format }) => format === 'openVex');
    const changes = await workers.run('planRemoval', {
      entries: keys,
      records,
      versions: this.applier.versions(),
    });
    await this.show(await this.applier.apply(changes), [
      `Removed ${count(entries.size, 'entry', 'entries')} from ${describeFiles(changes)}.`,
      ...(others.length > 0 ? [`This also affects ${count(others.length, 'other finding')}.`] : []),
    ]);
  }

  /** Adds the entry that a scanner will match, with the reason, date and expiry of one that it won't. */
  async addMatchingEntry(file: string, key: EntryKey): Promise<void> {
    const unmatched = new EntryMatcher((await this.live.settled()).entries, workspaceRoots())
      .unmatched(this.findings.current.findings)
      .find(({ entry }) => entry.file === file && entry.id === key.id && entry.occurrence === key.occurrence);
    if (!unmatched) {
      throw new LensError('not-found', `The entry for ${key.id} no longer needs this fix.`);
    }
    const { entry, problem, findings } = unmatched;
    const found = await (
      await this.cveData.engine()
    ).workers.run('findDestinations', await this.select(findings));
    const destinations = found.destinations.filter(({ kind }) => kind.tool === problem.tool);
    await this.write({ destinations, notes: [] }, toDecision(entry), findings);
  }

  dispose(): void {
    this.applier.dispose();
  }

  private async findingsOf(targets: readonly FindingTarget[]): Promise<RatedFinding[]> {
    const ids = new Set(
      targets.flatMap((target) => (typeof target === 'string' ? target : (target.findingId ?? []))),
    );
    const among = (all: readonly RatedFinding[]): RatedFinding[] =>
      all.filter((finding) => ids.has(finding.id));
    const listed = among(this.findings.current.findings);
    const found = listed.length >= ids.size ? listed : among((await this.findings.load()).findings);
    if (found.length === 0) {
      throw new LensError('not-found', 'This finding is not listed. Choose a row of the Findings view.');
    }
    return found;
  }

  private async select(findings: readonly LocatedFinding[]): Promise<DestinationChoice> {
    const remote = findings.find((finding) => !isSuppressible(finding));
    if (remote) {
      throw new LensError(
        'bad-input',
        `${describeFindings([remote])} is not from a file or a report here, so no ignore file can cover it. Suppress it where it was reported.`,
      );
    }
    const roots = workspaceRoots();
    const rules = strictestRules(findings, await loadPolicies(roots));
    return { findings, roots, rules, ignoreFiles: await this.live.ignoreFiles() };
  }

  private async write(
    found: Destinations,
    decision: Decision,
    findings: readonly LocatedFinding[],
  ): Promise<void> {
    const { workers } = await this.cveData.engine();
    const { applied, entries, notes } = await retryIfChanged(async () => {
      const plan = await workers.run('planSuppression', { ...found, decision });
      return { ...plan, applied: await this.applier.apply(plan.changes) };
    });
    const renewed = entries.filter(({ isRenewed }) => isRenewed).length;
    await this.show(applied, [
      `Suppressed ${describeFindings(findings)} in ${describeFiles(applied)}.`,
      ...(renewed > 0
        ? [`Renewed ${count(renewed, 'entry', 'entries')}, and kept the earlier reason and comments.`]
        : []),
      ...notes.map((note) => describeProblemAt(note, showPath)),
    ]);
  }

  /** Shows a file, and if possible one that was there before, where the editor's Undo is one key away. */
  private async show(applied: readonly AppliedChange[], sentences: readonly string[]): Promise<void> {
    const kept = applied.filter(({ after }) => after !== null);
    const first = kept.find(({ before }) => before !== null) ?? kept[0];
    if (first) {
      const selection = new vscode.Range(first.position, first.position);
      await vscode.window.showTextDocument(vscode.Uri.file(first.file), { selection, preview: false });
    }
    void this.applier.offerUndo(applied, plainLabel(sentences.join(' ')));
  }
}

function workspaceRoots(): string[] {
  return rootsOnDisk().map(({ uri }) => uri.fsPath);
}

function describeFindings(findings: readonly LocatedFinding[]): string {
  const [id] = findings.length === 1 ? findings.flatMap(findingIds) : [];
  return id ?? count(findings.length, 'finding');
}

function describeFiles(changes: readonly FileUpdate[]): string {
  return changes.length > 3
    ? count(changes.length, 'file')
    : changes.map(({ file }) => showPath(file)).join(', ');
}

/** What the source shows, if that is known and the same for all the findings. */
function describeEvidence(findings: readonly RatedFinding[]): string | undefined {
  const texts = new Set(
    findings.map(({ codeUsage }) => codeUsage?.kind && describeCodeUsage(codeUsage, showPath)),
  );
  const [text] = texts;
  return text && texts.size === 1 ? `${oneLine(text)}. ` : undefined;
}

async function askDetails(
  title: string,
  { kind }: Decision['resolution'],
  destinations: readonly Destination[],
  maxDays: number | undefined,
  evidence: string | undefined,
): Promise<Pick<Decision, 'reason' | 'expires' | 'author'> | undefined> {
  const reason = await askReason(title, evidence);
  if (reason === undefined) {
    return undefined;
  }
  const hasExpiry = destinations.some((destination) => destination.kind.hasExpiry);
  const expires = hasExpiry
    ? await askExpiry(title, kind === 'not-affected' ? 'optional' : 'suggested', maxDays)
    : null;
  const document = destinations.find(({ needsAuthor }) => needsAuthor);
  if (expires === undefined || !document) {
    return expires === undefined ? undefined : { reason, expires };
  }
  const configured = vscode.workspace.isTrusted
    ? await configuredAuthor(path.dirname(document.file))
    : undefined;
  const author = configured ?? (await askAuthor(title));
  return author ? { reason, expires, author } : undefined;
}
