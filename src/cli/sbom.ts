import { exportSbom, sbomProjects } from '../engine/sbom';
import { linesByCause } from '../reports/write/problemLines';
import { applyGate } from '../scan/gate';
import { withEngine } from './engine';
import { chooseExitStatus } from './exitStatus';
import { scanProject } from './findings/project';
import type { SharedOptions } from './options';
import { displayPath, warn, write } from './output';
import { withPolicies } from './policy';

export async function printSbom(paths: readonly string[], given: SharedOptions, vex: boolean): Promise<void> {
  const options = await withPolicies(given, paths);
  const listOnly = { dependencies: 'list', skipsVerdicts: true, isPlainList: true } as const;
  const snapshot = await withEngine(
    options,
    (engine) => scanProject(engine, paths, options, vex ? {} : listOnly),
    vex ? {} : { lookUp: { storedOnly: true } },
  );
  const projects = sbomProjects(snapshot);
  const problems = vex
    ? applyGate(snapshot, undefined).problems
    : [...snapshot.files.problems, ...projects.flatMap((project) => project.problems)];
  // The document says which projects are not complete. It has no place for findings that are missing.
  process.exitCode = chooseExitStatus({ problems, isGate: vex });
  linesByCause(problems, displayPath).forEach(warn);
  await write(exportSbom(snapshot, vex));
}
