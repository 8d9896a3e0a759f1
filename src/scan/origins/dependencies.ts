import { isEqual, pick } from 'es-toolkit';
import { advisoryUrl } from '../../model/advisory';
import {
  type Coverage,
  findOldAdvisories,
  type PackageCause,
  type UncheckedPackages,
} from '../../model/coverage';
import { isDependencyFile } from '../../ecosystems/dependencyFiles';
import type { Inventory, InventoryPackage } from '../../model/inventory';
import { indexBy } from '../../base/lists';
import type { Problem } from '../../model/problems';
import { formatDay } from '../../base/time';
import { advisoryIdentities, separateBulletins } from '../../reports/read/bulletins';
import { isFloating, matchPackages } from '../../advisories/match';
import type { AdvisoryMatch, MatchResult, NotChecked } from '../../advisories/matchResult';
import type { AdvisoryContext } from '../../advisories/osvApi';
import { listUnderFormerNames } from '../../inventory/packages';
import type { Disk } from '../../workspace/disk';
import type { InventoryReader } from '../../inventory/inventory';
import { checksDependencies, type ScanOptions } from '../options';
import type { InputFiles } from '../inputFiles';
import { type OriginFinding, toOriginFinding } from '../originFinding';
import { type Contribution, NOTHING, type Origin, type OriginInput } from './origin';
import { type AskTool, ToolResults } from '../../inventory/resolve/results';
import { findPrivateNames, type FoundPrivateNames, listRegistryUsers } from '../../inventory/privateNames';
import { listAffectedCode } from '../../advisories/affected';

/** How many of the packages that were not checked for one cause are listed. */
const MAX_EXAMPLES = 200;

const CAUSES: Record<NotChecked['cause'], PackageCause> = {
  private: 'private',
  'version-not-comparable': 'invalid-version',
  'no-database': 'no-advisories',
  'osv-failed': 'no-advisories',
  'database-failed': 'no-advisories',
};

/** The dependency check: the project's packages, compared with OSV's advisories. */
export class DependencyOrigin implements Origin {
  readonly title = 'dependencies';
  readonly isLocal = true;
  private reader: InventoryReader | undefined;
  private toolResults: ToolResults | undefined;
  private last: { readonly input: unknown; readonly contribution: Promise<Contribution> } | undefined;
  private registrySettings: ReadonlySet<string> = new Set();

  constructor(
    private readonly context: AdvisoryContext & { readonly askTool?: AskTool },
    private readonly disk?: Disk,
    private readonly otherVersion?: Disk,
  ) {}

  load({ options, files, reader }: OriginInput): Promise<Contribution> {
    this.reader = reader;
    const input = [
      files.dependencyFiles,
      options.roots,
      options.dependencies,
      options.privatePackages,
      options.scoring.maxAgeDays,
    ];
    if (!this.last || !isEqual(input, this.last.input)) {
      this.last = { input, contribution: this.check(options, files, reader) };
    }
    return this.last.contribution;
  }

  invalidate(changed: readonly string[]): boolean {
    // A new file that no reader has used yet may be one that another includes.
    if (
      this.reader?.invalidate(changed) === true ||
      this.toolResults?.dependsOn(changed) === true ||
      changed.some((file) => isDependencyFile(file, false) || this.registrySettings.has(file.toLowerCase()))
    ) {
      this.last = undefined;
    }
    return this.last === undefined;
  }

  expire(): void {
    this.last = undefined;
  }

  refresh(): void {
    this.last = undefined;
  }

  private async check(
    options: ScanOptions,
    files: InputFiles,
    reader: InventoryReader,
  ): Promise<Contribution> {
    if (options.dependencies === 'off') {
      return { ...NOTHING, problems: namedByMistake(files) };
    }
    const { home, askTool } = this.context;
    this.toolResults = new ToolResults({
      home,
      roots: reader.store.roots,
      askTool,
      disk: this.disk,
      maxAgeDays: options.scoring.maxAgeDays,
    });
    const inventory = await reader.read(
      files.dependencyFiles.map(({ file }) => file),
      this.toolResults.resolve,
    );
    if (!checksDependencies(options)) {
      return { ...NOTHING, inventory };
    }
    const found = await findPrivateNames(
      listRegistryUsers(inventory.projects),
      this.disk ?? this.otherVersion,
    );
    this.registrySettings = found.consulted;
    return checkInventory(this.context, inventory, options, found);
  }
}

export async function checkInventory(
  context: AdvisoryContext,
  inventory: Inventory,
  { dependencies, privatePackages = [], scoring }: ScanOptions,
  configured?: FoundPrivateNames,
): Promise<Contribution> {
  const found = configured ?? (await findPrivateNames(listRegistryUsers(inventory.projects)));
  const privateNames = [...privatePackages, ...found.names];
  const relocated = listUnderFormerNames(inventory.packages);
  const matched = await matchPackages(context, [...inventory.packages, ...relocated.keys()], {
    askOsv: dependencies === 'osv',
    privatePackages: privateNames,
    maxAgeDays: scoring.maxAgeDays,
  });
  return {
    findings: matched.matches.flatMap((match) =>
      matchFindings({ ...match, package: relocated.get(match.package) ?? match.package }),
    ),
    problems: [...inventory.problems, ...found.problems, ...matched.problems],
    coverage: dependencyCoverage(inventory, matched),
    inventory: { ...inventory, privateNames },
    asOf: matched.asOf === undefined ? undefined : formatDay(matched.asOf),
  };
}

function namedByMistake({ dependencyFiles, reports }: InputFiles): Problem[] {
  return dependencyFiles
    .filter(({ file, named }) => named && !reports.some((report) => report.file === file))
    .map(({ file }) => ({ code: 'not-a-report', severity: 'error', file }));
}

function matchFindings({ package: used, advisory, fixedVersions }: AdvisoryMatch): OriginFinding[] {
  const reported = {
    scanner: 'osv',
    name: used.name,
    fixedVersions,
    severity: advisory.severity ?? undefined,
    cvss: advisory.cvss?.score,
    informational: advisory.informational ?? undefined,
    title: advisory.summary ?? undefined,
    description: advisory.details ?? undefined,
    url: advisoryUrl(advisory.id),
  };
  const affectedCode = listAffectedCode(advisory, used);
  return separateBulletins(
    advisoryIdentities(advisory).map((identity) => ({ ...reported, ...identity })),
  ).map((each) => ({ ...toOriginFinding(each, used, null, null), affectedCode }));
}

function dependencyCoverage(
  { packages, files, projects }: Inventory,
  { notChecked, databases, problems }: MatchResult,
): Partial<Coverage> {
  const causes = new Map<InventoryPackage, PackageCause>([
    ...packages.flatMap((used) =>
      used.unchecked && !isFloating(used) ? [[used, used.unchecked] as const] : [],
    ),
    ...notChecked.map((each) => [each.package, CAUSES[each.cause]] as const),
  ]);
  const checked = packages.filter((used) => !causes.has(used));
  const withChecked = new Set(checked.map(({ file }) => file));
  const withUnchecked = new Set([...causes.keys()].map(({ file }) => file));
  // A lockfile of no packages is clean. A manifest of nothing but ranges is not, nor one whose lockfile failed.
  const hasFailed = checked.length === 0 && causes.size > 0;
  const checkedFiles = files.filter(
    ({ file, status }) =>
      withChecked.has(file) || (status === 'read' && !withUnchecked.has(file) && !hasFailed),
  );
  const oldest = Math.min(...databases.map(({ asOf }) => asOf));
  return {
    packages: checked.length,
    files: checkedFiles.length,
    incompleteProjects: projects
      .filter(({ completeness }) => completeness !== 'complete')
      .map((project) => pick(project, ['ecosystem', 'folder', 'files', 'completeness', 'reason', 'command'])),
    uncheckedPackages: [...indexBy(causes, ([, cause]) => [cause])].map(
      ([cause, group]): UncheckedPackages => ({
        cause,
        total: group.length,
        examples: group.slice(0, MAX_EXAMPLES).map(([used]) => used),
      }),
    ),
    advisoriesAsOf: databases.length > 0 ? formatDay(oldest) : null,
    oldAdvisories: findOldAdvisories(problems),
  };
}
