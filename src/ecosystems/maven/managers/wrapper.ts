import path from 'node:path';
import { tryStat } from '../../../workspace/paths';

/** The project's wrapper script, if its settings are there too: it runs the version that the project pins. */
export function pinnedProgram(
  folder: string,
  program: string,
  wrapper: 'mvnw.cmd' | 'gradlew.bat',
  settings: string,
): string {
  const script = process.platform === 'win32' ? wrapper : path.parse(wrapper).name;
  return [script, settings].every((name) => tryStat(path.join(folder, name))?.isFile())
    ? `./${script}`
    : program;
}
