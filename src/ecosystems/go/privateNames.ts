import path from 'node:path';
import { readLines } from '../lines';
import type { ToolConfig } from '../privateRegistries';

/** `GOPRIVATE` is the default of the other two, and each keeps module paths from a public service. */
const VARIABLES = ['GOPRIVATE', 'GONOPROXY', 'GONOSUMDB'];

/** The environment wins over the file that `go env -w` writes. A pattern matches the start of a module's path. */
export function findPrivateModules(config: ToolConfig): string[] {
  const { env, userFolders } = config;
  const [written] = env.GOENV
    ? config.parse([path.dirname(env.GOENV)], path.basename(env.GOENV), readEnvFile)
    : config.parse(userFolders, 'go/env', readEnvFile);
  return VARIABLES.flatMap((name) =>
    (env[name] || written?.get(name) || '')
      .split(',')
      .map((pattern) => pattern.trim().replace(/\/$/, ''))
      // Behind a mirror, `GONOSUMDB=*` only says that the checksum database is out of reach.
      .filter((pattern) => pattern && pattern !== 'none' && (pattern !== '*' || name === 'GOPRIVATE')),
  ).flatMap((pattern) => [pattern, `${pattern}/*`]);
}

function readEnvFile(text: string): Map<string, string> {
  return new Map(
    [...readLines(text)].map((line) => {
      const [name = '', value = ''] = line.text.split('=');
      return [name, value];
    }),
  );
}
