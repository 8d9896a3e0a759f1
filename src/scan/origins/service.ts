import { kindOfFile } from '../../ecosystems/dependencyFiles';
import type { Finding } from '../../model/findings';
import { PathProbe } from '../disk';
import type { ScanHost } from '../host';
import { type PackageToPlace, placePackages } from '../places';
import { type FindingPlace, type OriginFinding, fromServiceRecord } from '../originFinding';
import type { LocalFiles } from '../projectFiles';
import { type Contribution, NOTHING, type Origin, type OriginInput } from './origin';

type Reply = Pick<Contribution, 'problems'> & { readonly findings: readonly Finding[] };

/** The findings of the service that the user is signed in to. */
export class ServiceOrigin implements Origin {
  readonly title = "service's findings";
  readonly isLocal = false;
  private reply: Promise<Reply | undefined> | undefined;
  private placed: Promise<Contribution> | undefined;

  /** @param query Goes to the service as it is. */
  constructor(
    private readonly host: Pick<ScanHost, 'searchService'>,
    private readonly query = '',
  ) {}

  load(input: OriginInput): Promise<Contribution> {
    if (!input.options.usesService) {
      return Promise.resolve(NOTHING);
    }
    this.reply ??= this.fetch(input);
    return (this.placed ??= this.reply.then((reply) => (reply ? place(reply, input) : NOTHING)));
  }

  invalidate(changed: readonly string[]): boolean {
    const mayHaveMoved = changed.some(kindOfFile);
    if (mayHaveMoved) {
      this.placed = undefined;
    }
    return mayHaveMoved;
  }

  refresh(): void {
    this.reply = undefined;
    this.placed = undefined;
  }

  private async fetch({ options, signal, onPreview }: OriginInput): Promise<Reply | undefined> {
    const findings: Finding[] = [];
    const problems = await this.host.searchService(
      { query: this.query, model: options.scoring.model },
      (batch, isPreview) => {
        if (isPreview) {
          onPreview({ ...NOTHING, findings: batch.map((each) => fromServiceRecord(each)) });
        } else {
          findings.push(...batch);
        }
        return Promise.resolve();
      },
      signal,
    );
    return problems && { findings, problems };
  }
}

async function place(
  { findings, problems }: Reply,
  { options, files, reader }: OriginInput,
): Promise<Contribution> {
  const project = { roots: options.roots, dependencyFiles: files.dependencyFiles.map(({ file }) => file) };
  const places = await locateFindings(
    project.roots.length > 0 ? findings : [],
    project,
    new PathProbe({ scanned: reader.store }),
  );
  const placed = findings.map((finding): OriginFinding =>
    fromServiceRecord(finding, places.get(placeKey(finding))),
  );
  return { findings: placed, problems, coverage: { hasService: true } };
}

function placeKey({ displayPath: path, packageName: name }: Finding): string {
  return `${path ?? ''}\n${name ?? ''}`;
}

async function locateFindings(
  findings: readonly Finding[],
  project: LocalFiles,
  disk: PathProbe,
): Promise<Map<string, FindingPlace | undefined>> {
  const wanted = new Map<string, PackageToPlace>();
  for (const finding of findings) {
    const { displayPath: path, packageName: name } = finding;
    if (path && name && kindOfFile(path)) {
      wanted.set(placeKey(finding), [path, name]);
    }
  }
  const places = await placePackages([...wanted.values()], project, disk);
  return new Map([...wanted.keys()].map((key, at) => [key, places[at]]));
}
