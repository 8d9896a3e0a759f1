import { foldersUpFrom } from '../../../workspace/paths';
import { isInInterval, isInterval } from '../../intervals';
import { relativePath } from '../../managers';
import type { PackageManager, Upgrade } from '../../packageManager';
import { compareVersions } from '../../versions';

/** Groups that hold unrelated projects, whose names start alike. */
const MIXED_GROUPS = /^org\.(?:apache\.(?:commons|maven)|codehaus\.plexus|webjars)\b/;

/** What Maven and Gradle have in common. */
export const JVM_RULES: Pick<PackageManager, 'prefersDirect' | 'satisfies' | 'releaseKey'> = {
  prefersDirect: true,
  satisfies: (range, version) =>
    isInterval(range)
      ? // Gradle also writes an open end as `]1.0,2.0[`.
        isInInterval('Maven', version, range.replace(/^\]/, '(').replace(/\[$/, ')'))
      : compareVersions('Maven', range, version) === 0,
  releaseKey({ name, version }) {
    // `log4j-core` and `log4j-api` are one release, but `httpclient` and `httpcore` are not.
    const family = /^[^:]+:[^-]+/.exec(name)?.[0];
    return family && version !== null && !MIXED_GROUPS.test(name) ? `${family} ${version}` : undefined;
  },
};

/** The project's own wrapper script, if it has one. */
export function programOrWrapper(
  { project }: Upgrade,
  folder: string,
  program: string,
  wrapper: string,
): string {
  const home = foldersUpFrom(folder).find((each) => project.list(each).includes(wrapper));
  return home === undefined ? program : `${relativePath(folder, home) || '.'}/${wrapper}`;
}
