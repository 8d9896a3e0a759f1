import path from 'node:path';
import { memoize } from 'es-toolkit';
import type { TriageResolution } from '../model/decisions';
import { findingIds, type LocatedFinding, type ScannerMatch } from '../model/findings';
import { canonicalId, isCveId } from '../model/ids';
import type { SuppressionRules } from '../model/policy';
import type { Problem } from '../model/problems';
import { isInside, showPathFrom } from '../workspace/paths';
import { appliesToFile } from './entryMatcher';
import type { NewEntry } from './format';
import { lacksAuthor } from './formats/openVex';
import { type IgnoreFileName, parseFile } from './ignoreFiles';
import { type IgnoreFormatName, KINDS } from './kinds';
import { scannedPackageUrl } from './packages';
import { readPnpmSettings } from './pnpm';
import { applicationUrl } from './products';
import {
  findingFiles,
  findScannedFolder,
  findScanner,
  ignoreFileHome,
  OSV_SCANNER,
  PNPM,
  type Scanner,
  toScannedPackage,
} from './scanners';
import { configuredIn } from './trivyConfig';

/** A finding as one scanner spells it. */
export interface SuppressionTarget extends Pick<NewEntry, 'id' | 'aliases' | 'package' | 'product' | 'list'> {
  /** The other ids that the scanner accepts for it. */
  readonly otherIds?: readonly string[];
  /** Its package as `name@version`, if that is used only for development. */
  readonly developmentOnly?: string;
}

/** A file that is chosen for a decision. */
export interface Choice extends IgnoreFileName {
  readonly targets: readonly SuppressionTarget[];
  /** It is an OpenVEX document that doesn't name its author yet. */
  readonly needsAuthor?: boolean;
  /** What the user has to do before the scanner reads it. */
  readonly note?: Problem;
}

/** Thousands of findings can share these files, so each is read once. */
interface LookUps {
  readonly trivyFileIn: typeof configuredIn;
  readonly pnpmSettingsIn: typeof readPnpmSettings;
  readonly lacksAuthorIn: (file: string) => Promise<boolean>;
}

export function createLookUps(): LookUps {
  return {
    trivyFileIn: memoize(configuredIn),
    pnpmSettingsIn: memoize(readPnpmSettings),
    lacksAuthorIn: memoize((file: string) => parseFile(file, (text) => lacksAuthor(text ?? ''))),
  };
}

interface Context extends LookUps {
  readonly finding: LocatedFinding;
  readonly root: string;
  readonly rules?: SuppressionRules;
  /** Those in the project and above it. */
  readonly ignoreFiles: readonly IgnoreFileName[];
}

/** The ignore file of each scanner that reported the finding. */
export async function chooseScannerFiles(context: Context, notes: Problem[]): Promise<Choice[]> {
  const { finding } = context;
  const choices: Choice[] = [];
  const covered = new Set<Scanner>();
  for (const match of finding.matches) {
    const scanner = findScanner(finding, match);
    if (scanner && covered.has(scanner)) {
      continue;
    }
    const choice = scanner && (await scannerFile(context, scanner, match));
    if (!choice) {
      notes.push({ code: 'scanner-without-ignore-file', severity: 'note', scanner: match.scanner });
      continue;
    }
    choices.push(choice);
    if (!findingIds(finding).includes(canonicalId(match.id))) {
      notes.push({ code: 'entry-for-bulletin', severity: 'note', file: choice.file, id: match.id });
    }
    if (scanner.matchesAliases) {
      covered.add(scanner);
    }
  }
  // The decision is still recorded, in the file of the dependency check. `package.json` holds only an id.
  const [first] = finding.matches;
  const { requireReason, maxDays } = context.rules ?? {};
  const needsDetails = finding.usage.dev || requireReason || maxDays !== undefined;
  const isRecorded = choices.some(({ format }) => !needsDetails || format !== 'pnpmManifest');
  return isRecorded || !first ? choices : [...choices, besideLockfile(context, OSV_SCANNER, first)];
}

async function scannerFile(
  context: Context,
  scanner: Scanner,
  match: ScannerMatch,
): Promise<Choice | undefined> {
  if (scanner === PNPM) {
    return pnpmFile(context);
  }
  if (scanner.looksIn === 'lockfile-folder') {
    return besideLockfile(context, scanner, match);
  }
  const { finding, root } = context;
  const [place = ''] = findingFiles(finding);
  const scanned = findScannedFolder(finding, match);
  // A report that was saved in the scanned folder was most likely made there.
  const ranInScanned =
    scanned && isInside(scanned, root) && match.report !== null && isInside(match.report, scanned);
  const workingFolder = scanner.looksIn === 'working-folder' && ranInScanned ? scanned : root;
  const configured = scanner.formats.includes('trivy') ? await context.trivyFileIn(workingFolder) : undefined;
  const defaults = configured ? [configured.file] : defaultFiles(scanner, workingFolder);
  const existing = context.ignoreFiles.filter(
    (each) =>
      scanner.formats.includes(each.format) &&
      ((scanner.looksIn === 'nowhere' && appliesToFile(each, root)(place)) ||
        isInside(scanned && isInside(scanned, root) ? scanned : place, ignoreFileHome(each))),
  );
  const { file, format } = configured ??
    existing.find((each) => defaults.includes(each.file)) ??
    nearest(existing, place) ?? {
      file: path.join(workingFolder, scanner.fileName),
      format: scanner.formats[0],
    };
  return {
    file,
    format,
    targets: [{ id: match.id, package: toScannedPackage(finding, match) }],
    note: defaults.includes(file) ? undefined : flagNote({ file, format }, scanner.flag, workingFolder),
  };
}

/** The files that a scanner reads when no flag names one. */
function defaultFiles({ looksIn, fileName, otherNames = [] }: Scanner, folder: string): string[] {
  return looksIn === 'nowhere' ? [] : [fileName, ...otherNames].map((name) => path.resolve(folder, name));
}

/** The closest one above a place, else the one that is highest in the project. */
function nearest(files: readonly IgnoreFileName[], place: string): IgnoreFileName | undefined {
  const depth = (each: IgnoreFileName): number => ignoreFileHome(each).split(path.sep).length;
  const above = files.filter((each) => isInside(place, ignoreFileHome(each)));
  return above.toSorted((a, b) => depth(b) - depth(a))[0] ?? files.toSorted((a, b) => depth(a) - depth(b))[0];
}

function besideLockfile({ finding, root }: Context, scanner: Scanner, match: ScannerMatch): Choice {
  const [[place = ''], [format]] = [findingFiles(finding), scanner.formats];
  const folder = finding.file || KINDS[format].reach === 'folder' ? path.dirname(place) : root;
  const file = path.join(folder, scanner.fileName);
  const otherIds = scanner.matchesAliases && findingIds(finding);
  const needsFlag = !finding.file && scanner.name.test(match.scanner);
  return {
    file,
    format,
    targets: [{ id: match.id, package: toScannedPackage(finding, match), otherIds }],
    note: needsFlag ? flagNote({ file, format }, scanner.flag, root) : undefined,
  };
}

async function pnpmFile({ finding, root, pnpmSettingsIn }: Context): Promise<Choice | undefined> {
  const folder = finding.file ? path.dirname(finding.file) : root;
  const { format, lists, isPinned } = await pnpmSettingsIn(folder);
  const [list] = lists;
  const ids = findingIds(finding).filter((id) =>
    list === 'ignoreCves' ? isCveId(id) : id.startsWith('GHSA-'),
  );
  const file = path.join(folder, format === 'pnpmManifest' ? 'package.json' : 'pnpm-workspace.yaml');
  const mayBeNewer = format === 'pnpmManifest' && !isPinned && list !== 'ignoreCves';
  const note: Problem | undefined = mayBeNewer
    ? { code: 'pnpm-version-unknown', severity: 'note', file }
    : undefined;
  return ids.length > 0 ? { file, format, targets: ids.map((id) => ({ id, list })), note } : undefined;
}

/** Only "not affected" starts a document. The other resolutions are recorded in one that exists. */
export async function chooseVexDocument(
  context: Context,
  kind: TriageResolution['kind'],
  notes: Problem[],
): Promise<Choice[]> {
  const { finding, root, ignoreFiles } = context;
  const format: IgnoreFormatName = 'openVex';
  const [place = ''] = findingFiles(finding);
  const existing = nearest(
    ignoreFiles.filter((each) => each.format === format && isInside(place, ignoreFileHome(each))),
    place,
  );
  const ids = findingIds(finding);
  const id = ids.find(isCveId) ?? ids[0];
  if (!id || (!existing && kind !== 'not-affected')) {
    return [];
  }
  const scanned = toScannedPackage(
    finding,
    finding.matches.find(({ purl }) => purl),
  );
  if (!scannedPackageUrl(scanned)) {
    notes.push({ code: 'statement-without-package', severity: 'note', id });
    return [];
  }
  const file = existing?.file ?? path.join(root, 'openvex.json');
  const product = applicationUrl(finding, ignoreFileHome({ file, format }));
  const flag = `--vex ${showPathFrom(root)(file)}`;
  return [
    {
      file,
      format,
      targets: [{ id, aliases: ids.filter((each) => each !== id), package: scanned, product }],
      needsAuthor: await context.lacksAuthorIn(file),
      note: { code: 'statement-for-product', severity: 'note', file, product, flag },
    },
  ];
}

function flagNote(
  { file, format }: IgnoreFileName,
  option: string | undefined,
  folder: string,
): Problem | undefined {
  const [{ tool }, flag] = [KINDS[format], option && `${option} ${showPathFrom(folder)(file)}`];
  return flag ? { code: 'ignore-file-needs-flag', severity: 'note', file, tool, flag } : undefined;
}
