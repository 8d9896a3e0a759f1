import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from './temp';

/** A real repository that no configuration of this machine affects. */
export function gitRepository(folder = tempFolder()) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  const at = (date: string, ...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.org', ...args], {
      cwd: folder,
      encoding: 'utf8',
      stdio: 'pipe',
      env: {
        ...Object.fromEntries(inherited),
        GIT_CONFIG_GLOBAL: path.join(folder, 'none'),
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_AUTHOR_DATE: date.includes('T') ? date : `${date}T12:00:00Z`,
      },
    }).trim();
  const git = (...args: string[]) => at('2020-01-01', ...args);

  /** Null deletes a file. */
  function write(files: Record<string, string | Uint8Array | null>) {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(folder, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.rmSync(file, { force: true });
      if (content !== null) {
        fs.writeFileSync(file, content);
      }
    }
  }

  function commit(date: string, files: Parameters<typeof write>[0]) {
    write(files);
    git('add', '--all');
    at(date, 'commit', '--allow-empty', '--message', date);
  }

  git('init', '--initial-branch=main');
  return { folder, git, at, write, commit };
}

/** An environment in which every git process that is started is counted. */
export function countingGit() {
  const trace = path.join(tempFolder({ trace: '' }), 'trace');
  return {
    env: { GIT_TRACE: trace },
    count: () => fs.readFileSync(trace, 'utf8').match(/trace: built-in: git/g)?.length ?? 0,
  };
}
