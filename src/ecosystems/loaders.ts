import type { NamingContext } from './sourceRules';

// The ways in which a package is loaded without an import.

/** Turns lines of `loader: package package` into the loaders of each package. */
export function listLoaders(table: string): (name: string) => string[] {
  const rows = table.split('\n').map((row) => row.trim().split(/:? /));
  return (name) => rows.flatMap(([loader = '', ...loaded]) => (loaded.includes(name) ? loader : []));
}

const COMMON_COMMANDS = new Set(
  `node npm npx yarn pnpm bun python python3 pip sh bash echo cd rm cp mv mkdir cat test true exit git docker make
  export set install publish workspace workspaces`.split(/\s+/),
);

/** A program's name, after what sets its environment or starts it. */
const COMMAND =
  /^\s*(?:(?:\w+=\S*|-\S+|npx|bunx|yarn|pnpm|bun|poetry|uv|pipenv|npm(?= exec)|exec|run|env|cross-env)\s+)*(?:\S*node_modules\/\.bin\/)?(\w[\w-]*)(?:\s|$)/;

/** Whether the project's Procfile or one of these scripts starts a program that any package may have installed. */
export async function runsUnknownCommand(
  { project, readText }: NamingContext,
  known: ReadonlySet<string>,
  scripts: readonly string[] = [],
): Promise<boolean> {
  const processes = (await readText(project.folder, 'Procfile')).match(/(?<=^[\w-]+:).*/gm) ?? [];
  return [...scripts, ...processes]
    .flatMap((script) => script.split(script.includes('concurrently') ? /[&|;"']/ : /[&|;]|\s--\s/))
    .flatMap((part) => COMMAND.exec(part)?.[1] ?? [])
    .some((command) => !known.has(command) && !COMMON_COMMANDS.has(command));
}
