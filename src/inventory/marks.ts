import { INCLUDED_KIND, kindOfFile } from '../ecosystems/dependencyFiles';
import { LensError } from '../base/errors';
import { indexBy } from '../base/lists';
import { lineFinder, type Span } from '../base/span';
import type { Dependency } from '../ecosystems/dependency';
import { usableFixes, hasFix, lowestFix } from '../ecosystems/fixedVersions';
import { withLineFeeds } from '../ecosystems/lines';
import { loadReaders } from '../ecosystems/readers';
import { lowestAllowedVersion } from '../ecosystems/requirements';
import { type Locked, usageInLockfile, usageInManifest } from './usage';
import type { FileMarks, Fix, Hit, Mark, MarkRequest, MarkPlace, Vulnerable } from './markTypes';
import { isLocked, type Lock, Project, type ProjectFile, whyNotChecked } from './project';

/** Places vulnerable packages on the lines of manifests and lockfiles. */
export async function placeMarks(request: MarkRequest): Promise<FileMarks[]> {
  await loadReaders(request.files);
  const project = new Project(request.roots ?? request.files, { texts: request.texts });
  const marker = new Marker(project, request);
  const files = new Set(request.files);
  for (const file of request.withPartners ? request.files : []) {
    project.partnersOf(file).forEach((partner) => files.add(partner));
  }
  const results: FileMarks[] = [];
  for (const file of files) {
    // Only a requirements file can be included under any name.
    const read = project.read(file, kindOfFile(file) ?? INCLUDED_KIND);
    results.push({ file, marks: read instanceof LensError ? null : marker.marksOf(read) });
  }
  return results;
}

interface Placement {
  readonly on: Dependency;
  readonly hit: Hit;
}

class Marker {
  private readonly byFile: Map<string, Vulnerable[]>;

  constructor(
    private readonly project: Project,
    private readonly request: MarkRequest,
  ) {
    this.byFile = indexBy(request.packages, ({ file }) => [file]);
  }

  marksOf(read: ProjectFile): Mark[] {
    const { role, dependencies } = read.content;
    const locks = role === 'manifest' ? this.project.locksOf(read) : [];
    const manifests = role === 'manifest' ? [] : this.manifestsBeside(read);
    const placements = role === 'manifest' ? this.inManifest(read, locks) : this.inLockfile(read, manifests);
    const usageOf =
      role === 'manifest' ? usageInManifest(read.graph) : usageInLockfile(read.graph, manifests);
    const byDependency = indexBy(placements, ({ on }) => [on]);
    const placeOf = placer(withLineFeeds(read.text));
    return dependencies.flatMap((dependency): Mark[] => {
      const hits = [...new Map(byDependency.get(dependency)?.map(({ hit }) => [hit.index, hit])).values()];
      const notChecked =
        this.request.withUnchecked && !isLocked(dependency, locks) ? whyNotChecked(dependency) : undefined;
      if (hits.length === 0 && !notChecked) {
        return [];
      }
      const own = hits
        .filter(({ isOwn }) => isOwn)
        .flatMap(({ index }) => this.request.packages[index] ?? []);
      const { requirement } = dependency;
      return [
        {
          place: placeOf(dependency.span),
          versionPlace: requirement && !requirement.file ? placeOf(requirement) : undefined,
          name: dependency.name,
          usage: usageOf(dependency),
          hits,
          fix: fixFor(dependency, own),
          notChecked,
        },
      ];
    });
  }

  private manifestsBeside({ file, graph }: ProjectFile): Locked[] {
    return this.project
      .partnersOf(file)
      .map((partner) => this.project.read(partner))
      .flatMap((manifest) => (manifest instanceof LensError ? [] : [graph.resolve(manifest.content, '')]));
  }

  private inLockfile(lockfile: ProjectFile, manifests: readonly Locked[]): Placement[] {
    const direct = new Set(manifests.flatMap((locked) => [...locked.values()].flat()));
    return this.packagesOf(lockfile.file, ...this.project.partnersOf(lockfile.file)).flatMap(
      ({ index, name, version }) =>
        lockfile.graph.find(name, version).map((on) => {
          const [shortest = []] =
            direct.size === 0 || direct.has(on) ? [] : lockfile.graph.pathsTo(on, direct);
          return { on, hit: { index, isOwn: true, path: shortest.map(dependencyLabel) } };
        }),
    );
  }

  private inManifest(manifest: ProjectFile, locks: readonly Lock[]): Placement[] {
    const throughLocks = locks.flatMap(({ lockfile: { file, graph }, locked }) => {
      const declarers = indexBy(locked.keys(), (declared) => locked.get(declared) ?? []);
      const direct = new Set(declarers.keys());
      return this.packagesOf(file, manifest.file).flatMap(({ index, name, version }) =>
        graph
          .find(name, version)
          .flatMap((target) => graph.pathsTo(target, direct))
          .flatMap(([first, ...rest]) => {
            const path = first && rest.length > 0 ? [first, ...rest].map(dependencyLabel) : [];
            const hit = { index, isOwn: rest.length === 0, path };
            return ((first && declarers.get(first)) ?? []).map((on) => ({ on, hit }));
          }),
      );
    });
    const placed = new Set(throughLocks.map(({ hit }) => hit.index));
    const declaredAt = indexBy(manifest.content.dependencies, ({ direct, span }) =>
      direct === false ? [] : [span.start],
    );
    const byName = this.packagesOf(manifest.file)
      .filter(({ index }) => !placed.has(index))
      .flatMap(({ index, name, version }) => {
        // A pin that has changed since the scan keeps its mark until the next.
        const found = manifest.graph.find(name, version);
        const entries = found.length > 0 ? found : manifest.graph.find(name, null);
        return entries.map((entry) => {
          // A transitive entry of a pom has the span of the dependency that brings it in.
          const [parent] = entry.direct === false ? (declaredAt.get(entry.span.start) ?? []) : [];
          const path = parent ? [...(entry.path ?? []).slice(0, -1), dependencyLabel(entry)] : [];
          return { on: parent ?? entry, hit: { index, isOwn: !parent, path } };
        });
      });
    // Of several ways from one dependency to one package the last is kept, so the shortest goes last.
    return [...throughLocks, ...byName].sort((a, b) => b.hit.path.length - a.hit.path.length);
  }

  private packagesOf(...files: string[]): Vulnerable[] {
    return files.flatMap((file) => this.byFile.get(file) ?? []);
  }
}

function dependencyLabel({ name, version }: Dependency): string {
  return version === null ? name : `${name} ${version}`;
}

function placer(text: string): (span: Span) => MarkPlace {
  const lineOf = lineFinder(text);
  return ({ start, end }) => ({
    line: lineOf(start) - 1,
    character: start - (start > 0 ? text.lastIndexOf('\n', start - 1) + 1 : 0),
    text: text.slice(start, end).split(/[\r\n]/, 1)[0] ?? '',
  });
}

function fixFor({ ecosystem, requirement }: Dependency, own: readonly Vulnerable[]): Fix | undefined {
  const all = own.flatMap(({ fixes, version }) => fixes.map((each) => usableFixes(ecosystem, version, each)));
  const fixable = all.filter(({ length }) => length > 0);
  const [worst] = fixable;
  const version = lowestFix(ecosystem, null, fixable);
  if (!worst || version === undefined) {
    return undefined;
  }
  const floor = requirement && lowestAllowedVersion(ecosystem, requirement.value);
  const requested = floor && hasFix(ecosystem, floor, worst) ? floor : undefined;
  return { version, unfixed: all.length - fixable.length, requested };
}
