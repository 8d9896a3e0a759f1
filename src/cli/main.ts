import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { LensError } from '../base/errors';
import { addAffected } from './commands/affected';
import { addCheck } from './commands/check';
import { addFindings } from './commands/findings';
import { addIgnore } from './commands/ignore';
import { addFix } from './commands/fix';
import { addMcp } from './commands/mcp';
import { addPackages } from './commands/packages';
import { addSbom } from './commands/sbom';
import { addSearch } from './commands/search';
import { addServe } from './commands/serve';
import { addShow } from './commands/show';
import { addSuppressions } from './commands/suppressions';
import { addSync } from './commands/sync';
import { EXIT } from './exitStatus';
import { addSharedOptions } from './options';
import { handleOutputErrors, warn } from './output';

handleOutputErrors();
// Node 22 calls its SQLite experimental on every run.
process.removeAllListeners('warning');

const program = new Command('cve-lens').description(description).version(version, '--version').exitOverride();
addSharedOptions(program);
for (const addCommand of [
  addCheck,
  addFix,
  addAffected,
  addShow,
  addSearch,
  addFindings,
  addPackages,
  addSbom,
  addIgnore,
  addSuppressions,
  addSync,
  addServe,
  addMcp,
]) {
  addCommand(program);
}

export const commandNames = program.commands.map((command) => command.name());

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.failed;
    return;
  }
  if (error instanceof LensError) {
    warn(error.message);
  } else {
    console.error(error);
  }
  process.exitCode = EXIT.failed;
});
