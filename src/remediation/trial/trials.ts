import path from 'node:path';
import { memoize, once, uniqBy } from 'es-toolkit';
import { isKind } from '../../base/errors';
import type { FileChange } from '../../base/fileChange';
import { indexBy } from '../../base/lists';
import { decodeText } from '../../base/text';
import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { BundledCopy, Release, TrialContext, TrialTool, Update } from '../../ecosystems/trialTool';
import { withResolutions } from '../../inventory/resolve/apply';
import { createToolAsker } from '../../inventory/resolve/ask';
import type { AskTool } from '../../inventory/resolve/results';
import type { FixAction, ManifestEdit, Obstacle } from '../../model/fixPlan';
import type { Graph, PackageNode } from '../../model/graph';
import { findProject } from '../../model/inventory';
import { checksDependencies } from '../../scan/options';
import { scan } from '../../scan/pipeline';
import type { Snapshot } from '../../scan/snapshot';
import type { ScratchCopy } from '../../workspace/runner/scratchCopy';
import { type RunnerOptions, ToolError } from '../../workspace/runner/toolRunner';
import { editManifest } from '../changes';
import { isFixedBy, lockfileFolder, type VersionSource } from '../installation';
import { lacksGraph } from '../projects';
import { findDamage, findPeerConflict, toPeerConflict } from './damage';
import { SourceState } from './state';

/** No smaller change would do better, so a tool's failure that says this ends all trials. */
const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|connection refused|could not resolve host|failed to lookup address|network is unreachable/i;

/** One change to one package. It is plain data, so that a plan can be tried again. */
export interface Move {
  readonly action: Exclude<FixAction, 'none'>;
  /** The file that fixes the package's version. */
  readonly source: string;
  readonly name: string;
  readonly from: string | null;
  readonly edits: readonly ManifestEdit[];
  readonly updates: readonly Update[];
  /** Edits that keep an update within a major version. They are undone after it. */
  readonly limits?: readonly ManifestEdit[];
}

export type TriedSource = VersionSource & { readonly tool: TrialTool };

export interface Outcome {
  readonly changes: readonly FileChange[];
  /** For each source's file. */
  readonly state: (source: string) => SourceState;
}

/** Makes changes in one scratch copy with the real tools, and scans the result. Each set is tried once. */
export class Trials {
  /** The files as the user has them. */
  readonly baseline = once(async (): Promise<Outcome> => {
    await this.copy.reset();
    return { changes: [], state: await this.scanCopy() };
  });

  /** Throws if the tools fail on the unchanged project, as no change is then to blame. */
  readonly requireWorkingTools = once(() => this.prepare([], [], []));

  private readonly outcomes = new Map<string, Outcome | Obstacle>();
  private readonly releases = new Map<string, readonly Release[]>();

  constructor(
    private readonly copy: ScratchCopy,
    readonly sources: ReadonlyMap<string, TriedSource>,
    private readonly snapshot: Snapshot,
    private readonly options: RunnerOptions,
  ) {}

  context({ source, members, project }: VersionSource): TrialContext {
    return { copy: this.copy, folder: lockfileFolder(source), source, members, project };
  }

  /** Of two moves that edit the same place, the later one counts. */
  async run(moves: readonly Move[]): Promise<Outcome | Obstacle> {
    if (moves.length === 0) {
      return this.baseline();
    }
    const key = [...new Set(moves.map((move) => JSON.stringify(move)))].sort().join();
    const outcome = this.outcomes.get(key) ?? (await this.runAnew(moves.toReversed()));
    this.outcomes.set(key, outcome);
    return outcome;
  }

  /** Empty if the tool can't list them. */
  async listReleases(file: string, name: string): Promise<readonly Release[]> {
    const source = this.sources.get(file);
    const key = `${file}\n${name}`;
    if (source?.tool.listReleases && !this.releases.has(key)) {
      const listed = await source.tool.listReleases(this.context(source), name).catch((error: unknown) => {
        this.toObstacle(error);
        return [];
      });
      this.releases.set(key, listed);
    }
    return this.releases.get(key) ?? [];
  }

  /** The unchanged project's graph as its tool gives it. Undefined if the tool can't be asked. */
  async resolveGraph(file: string): Promise<Graph | undefined> {
    const { project } = (await this.baseline()).state(file);
    await this.copy.reset();
    const { resolutions } = await this.createAsker()(project, 'graph');
    return resolutions.length > 0
      ? (await withResolutions(project, resolutions, [this.copy.tempPath('')])).graph
      : undefined;
  }

  private createAsker(): AskTool {
    const { copy, options } = this;
    return createToolAsker({ ...options, roots: [copy.tempPath(''), ...(options.roots ?? [])] });
  }

  private async runAnew(moves: readonly Move[]): Promise<Outcome | Obstacle> {
    const baseline = await this.baseline();
    const edits = moves.flatMap((move) => move.edits);
    try {
      const warnings = await this.prepare(
        moves,
        edits,
        moves.flatMap(({ limits = [] }) => limits),
      );
      const outcome = { changes: await this.listChanges(edits), state: await this.scanCopy() };
      const overridden = new Set(moves.flatMap(({ action, name }) => (action === 'override' ? name : [])));
      const damage = [...this.sources].map(([file, { manager }]) => {
        const [before, after] = [baseline.state(file), outcome.state(file)];
        return findDamage(before, after, overridden) ?? findPeerConflict(before, after, manager);
      });
      return damage.find(Boolean) ?? (await this.findNewPeerWarnings(warnings)) ?? outcome;
    } catch (error) {
      return this.toObstacle(error);
    }
  }

  private async findNewPeerWarnings(warnings: ReadonlyMap<string, string>): Promise<Obstacle | undefined> {
    return warnings.size > 0 ? toPeerConflict(await this.requireWorkingTools(), warnings) : undefined;
  }

  /** Makes the changes in the copy. Returns the tools' warnings of peer conflicts. */
  private async prepare(
    moves: readonly Move[],
    edits: readonly ManifestEdit[],
    limits: readonly ManifestEdit[],
  ): Promise<Map<string, string>> {
    const updates = indexBy(moves, ({ source }) => [source]);
    const lock = async (given: readonly ManifestEdit[], isUpdate: boolean): Promise<void> => {
      await this.writeEdits(given, [...edits, ...limits]);
      for (const [file, source] of this.sources) {
        const own = (isUpdate && updates.get(file)) || [];
        // An edit of a shared file can concern any of the projects.
        if (own.length > 0 || edits.length + limits.length > 0 || moves.length === 0) {
          const distinct = uniqBy(
            own.flatMap((move) => move.updates),
            ({ name, version }) => `${name} ${version}`,
          );
          await source.tool.lock(this.context(source), distinct);
        }
      }
    };
    await this.copy.reset();
    await lock([...edits, ...limits], true);
    if (limits.length > 0) {
      await lock(edits, false);
    }
    return new Map(
      [...this.sources.values()].flatMap((each) => [
        ...(each.tool.listPeerWarnings?.(this.context(each)) ?? []),
      ]),
    );
  }

  /** @param all The files of these are written too, which undoes their earlier edits. */
  private async writeEdits(edits: readonly ManifestEdit[], all: readonly ManifestEdit[]): Promise<void> {
    for (const file of new Set(all.map((edit) => edit.file))) {
      const own = edits.filter((edit) => edit.file === file);
      await this.copy.write(file, editManifest(this.readPlanned(file) ?? '', own));
    }
  }

  /** The text that an edit's offsets are for. */
  private readPlanned(file: string): string | undefined {
    return [...this.sources.values()][0]?.project.readText(file);
  }

  /** Of the manifests and lockfiles only. A tool may also rewrite its settings, and a build any file. */
  private async listChanges(edits: readonly ManifestEdit[]): Promise<FileChange[]> {
    const { copy, sources } = this;
    const edited = new Set(edits.map(({ file }) => file));
    const isResult = (file: string): boolean => {
      const kind = kindOfFile(file);
      return kind
        ? !kind.isBuildOutput
        : sources.has(file) || [...sources.values()].some(({ tool }) => tool.otherLockfiles?.test(file));
    };
    const changes: FileChange[] = [];
    for (const file of new Set([...edited, ...(await copy.listChanged()).filter(isResult)])) {
      const bytes = copy.originals.get(file)?.bytes;
      const before = (edited.has(file) ? this.readPlanned(file) : bytes && decodeText(bytes)) ?? null;
      const after = await copy.readForOriginal(file);
      if (after !== undefined && after !== before) {
        changes.push({ file, before, after });
      }
    }
    return changes;
  }

  private async scanCopy(): Promise<Outcome['state']> {
    const { copy, options } = this;
    const { ports, options: scanned, inventory } = this.snapshot;
    const files = new Set([...this.sources.values()].flatMap(({ owner }) => owner.files));
    const wasResolved = [...this.sources.values()].some(({ owner }) => owner.resolvedBy);
    const root = copy.tempPath('');
    const ask = this.createAsker();
    const present = await Promise.all(
      [...files].map(async (file) => ((await copy.read(file)) === undefined ? [] : file)),
    );
    const result = await scan(
      {
        ...ports,
        files: undefined,
        askTool: (project, question) =>
          question === 'graph' && (wasResolved || lacksGraph(project))
            ? ask(project, question)
            : Promise.resolve({ resolutions: [], problems: [] }),
      },
      {
        locations: present.flat().map((file) => ({ path: copy.pathTo(file) })),
        roots: [root],
        base: root,
        scoring: scanned.scoring,
        dependencies: scanned.dependencies,
        privatePackages: inventory.privateNames ?? scanned.privatePackages,
        isPlainList: true,
      },
    );
    options.signal?.throwIfAborted();
    if (result.coverage.uncheckedPackages.some(({ cause }) => cause === 'no-advisories')) {
      throw new UncheckedTrial('failed', 'The advisories for the result of the trial are unavailable.');
    }
    const isChecked = checkedTest(result);
    const bundled = new Map<string, BundledCopy[] | undefined>();
    for (const [file, source] of this.sources) {
      bundled.set(file, await source.tool.listBundled?.(this.context(source)));
    }
    return memoize((file: string) => {
      const copied = copy.pathTo(file);
      const project = findProject(result.inventory, copied);
      const { source, owner } = this.sources.get(file) ?? {};
      if (!project || !source) {
        throw new ToolError('failed', `${path.basename(file)} is missing after the trial.`);
      }
      // An edit can make an outdated lockfile current, and the packages are then in that file.
      const nodes = owner?.resolvedBy
        ? project.graph.nodes
        : project.graph.nodes.filter(isFixedBy({ file: copied, kind: source.kind }));
      const places = new Set<string | null>(nodes.map((node) => node.file));
      return new SourceState(
        project,
        nodes,
        result.findings.filter((each) => places.has(each.file)),
        isChecked,
        bundled.get(file),
      );
    });
  }

  /** Throws the error again unless a smaller change might do better. */
  private toObstacle(error: unknown): Obstacle {
    if (isKind(error, 'bad-input')) {
      return { code: 'tool-error', output: [error.message] };
    }
    if (
      !(error instanceof ToolError) ||
      error instanceof UncheckedTrial ||
      error.code !== 'failed' ||
      UNREACHABLE.test(error.message)
    ) {
      throw error;
    }
    const isPeer = [...this.sources.values()].some(({ tool }) => tool.peerConflict?.test(error.message));
    return { code: isPeer ? 'peer-conflict' : 'tool-error', output: [error.summary, ...error.lastLines] };
  }
}

function checkedTest({ options, problems }: Snapshot): (node: PackageNode) => boolean {
  const unchecked = new Set(
    problems.flatMap((each) =>
      each.code === 'private-packages' || each.code === 'version-not-comparable' ? each.names : [],
    ),
  );
  return ({ name, version, source, isBranch }) =>
    checksDependencies(options) &&
    source === 'registry' &&
    version !== null &&
    !isBranch &&
    !unchecked.has(`${name} ${version}`);
}

/** A trial proves nothing if its packages were not checked. */
class UncheckedTrial extends ToolError {}
