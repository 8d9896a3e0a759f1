import path from 'node:path';
import type { LensError } from '../base/errors';
import { indexBy } from '../base/lists';
import { findUnsupportedKind, kindOfFile } from '../ecosystems/dependencyFiles';
import type { Problem } from '../model/problems';
import type { ParsedFiles, ProjectFile } from './parsedFiles';
import type { ProjectMember } from './projects';

export function unreadableMember(
  store: ParsedFiles,
  file: string,
  { message: cause }: LensError,
): ProjectMember {
  const { ecosystem = null, role, install } = kindOfFile(file) ?? {};
  const command = role === 'lockfile' ? install : undefined;
  return {
    file,
    ecosystem,
    partners: role === 'manifest' ? store.partnersOf(file) : [],
    problems: [
      { code: 'dependency-file-unreadable', severity: 'error', isUnread: true, file, cause, command },
    ],
  };
}

/** The files whose format is not read. A manifest is no gap if a file beside it lists all that it installs. */
export function unsupportedMembers(
  store: ParsedFiles,
  files: readonly string[],
  readable: readonly ProjectFile[],
): ProjectMember[] {
  const unsupported = files.flatMap((file) => {
    const kind = findUnsupportedKind(file);
    return kind && (!kind.content || store.mayContain(file, kind.content)) ? [{ file, ...kind }] : [];
  });
  const place = (ecosystem: string, file: string): string => `${ecosystem} ${path.dirname(file)}`;
  // CycloneDX's tools write the same SBOM as JSON and as XML.
  const listing = readable.filter(({ content }) => !content.incidental);
  const readBeside = indexBy(listing, ({ file, content }) => [place(content.ecosystem ?? 'CycloneDX', file)]);
  const lockfiles = indexBy(unsupported, ({ file, ecosystem, isManifest }) =>
    isManifest ? [] : [place(ecosystem, file)],
  );
  return unsupported.map(({ file, ecosystem, isManifest }) => {
    const beside = isManifest ? (readBeside.get(place(ecosystem, file)) ?? []) : [];
    const [evidence] = [
      ...beside.filter((read) => coversManifest(read, file)),
      ...((isManifest && lockfiles.get(place(ecosystem, file))) || []),
    ];
    // Another manifest beside it is of the same project, but a list of pins may be about anything.
    const partner = evidence ?? beside.find(({ content }) => !content.withoutLockfile);
    const problem: Problem = {
      code: 'dependency-file-unsupported',
      severity: 'warning',
      isUnread: true,
      file,
      ecosystem,
    };
    return { file, ecosystem, partners: partner ? [partner.file] : [], problems: evidence ? [] : [problem] };
  });
}

/** A project can have many requirements files, so a compiled one counts only for a manifest that it names. */
function coversManifest({ content, text }: ProjectFile, manifest: string): boolean {
  const isMadeFromIt = !content.withoutLockfile || text.includes(path.basename(manifest));
  return content.role === 'lockfile' || (content.listsAll === true && isMadeFromIt);
}
