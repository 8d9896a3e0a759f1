// Reads a build through its public interfaces only, so that the same code runs on any release.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { runCli, startServe } from '../support/cli';
import { startFileFeeds } from '../support/nvdFiles';
import { tempFolder } from '../support/temp';
import { copyOfFixture, hasCheck, STORED } from './release';

const CLI_COMMANDS = ['show', 'search', 'findings', 'suppressions', 'sync', 'export', 'serve'];
const CHECK_COMMANDS = ['check', 'affected', 'fix', 'ignore', 'packages', 'mcp'];

const cliOf = (root: string) => path.join(root, 'dist', 'cli.js');
const parseLines = (text: string) => text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));

/** Every member as a path, such as `scores.epss_v5.score`. The items of a list share the list's path. */
function memberPaths(value: unknown, prefix = ''): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((item) => memberPaths(item, prefix));
  }
  return Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, member]) => [
    prefix + key,
    ...memberPaths(member, `${prefix}${key}.`),
  ]);
}

function manifestNames(root: string) {
  const { bin, contributes } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  return [
    ...Object.keys(bin).map((name) => `program ${name}`),
    ...contributes.commands.map(({ command }) => `command ${command}`),
    ...contributes.views.cveLens.map(({ id }) => `view ${id}`),
    ...Object.entries(contributes.configuration.properties).flatMap(([key, setting]) => [
      `setting ${key} ${setting.type}, by default ${JSON.stringify(setting.default)}`,
      ...(setting.enum ?? []).map((choice) => `setting ${key} = ${choice}`),
    ]),
    ...contributes.languageModelTools.flatMap(({ name, toolReferenceName, inputSchema }) => [
      `tool ${name} #${toolReferenceName}`,
      ...Object.entries(inputSchema.properties).map(([key, { type }]) => `tool ${name} takes ${key} ${type}`),
    ]),
  ];
}

async function flagNames(cli: string, command: string) {
  const { stdout } = await runCli([command, '--help'], { cli });
  assert.match(stdout, new RegExp(`^Usage: cve-lens ${command} `));
  const flags = stdout.split(/\n(?= {2}-)/).slice(1);
  return flags.flatMap((text) => {
    const flag = `cli ${command} ${/--[\w-]+/.exec(text)[0]}`;
    const choices = /choices:([^)]*)/.exec(text)?.[1].match(/(?<=")[\w-]+(?=")/g) ?? [];
    return [flag, ...choices.map((choice) => `${flag} ${choice}`)];
  });
}

async function outputNames(cli: string, release: string) {
  const feeds = await startFileFeeds();
  feeds.data.matches['npm|widget|1.0.0'] = ['GHSA-jfh8-c2jp-5v3q'];
  const options = { cli, cwd: copyOfFixture(release, 'project'), home: tempFolder(), mirror: feeds.url };
  const namesOf = async (line: string) => {
    const { stdout, stderr } = await runCli(line.split(' '), options);
    assert.ok(stdout, `${line} printed nothing: ${stderr}`);
    const output = line.includes('--sarif') ? JSON.parse(stdout) : parseLines(stdout);
    return memberPaths(output).map((member) => `output of "${line}": ${member}`);
  };
  const all = async (...lines: string[]) => (await Promise.all(lines.map(namesOf))).flat();
  try {
    return [
      ...(await all(
        `show ${STORED.cached} --json`,
        'findings --osv --json',
        'findings --sarif',
        'suppressions --json',
      )),
      ...(hasCheck(release)
        ? await all(
            'check --json',
            'check --sarif',
            'packages --json',
            'fix --json',
            `affected ${STORED.cached} --json`,
          )
        : []),
      ...(await all('sync --json')),
      ...(await all('search log4j --json')),
    ];
  } finally {
    await feeds.close();
  }
}

/** Commands, settings, assistant tools, flags and the members of the JSON output: a line for each. */
export async function publicNames(root: string, release: string) {
  const cli = cliOf(root);
  const commands = [...CLI_COMMANDS, ...(hasCheck(release) ? CHECK_COMMANDS : [])];
  const lists = await Promise.all([
    outputNames(cli, release),
    ...commands.map((name) => flagNames(cli, name)),
  ]);
  return [...new Set([...manifestNames(root), ...lists.flat()])].sort();
}

async function askServer(args: string[], options: object, routes: string[]) {
  const server = await startServe(['--offline', ...args], options);
  const ask = async (route: string) => {
    const response = await fetch(server.url + route, {
      headers: { authorization: `Bearer ${server.token}` },
    });
    const text = await response.text();
    assert.equal(response.status, 200, `${route}: ${text}`);
    return [route, JSON.parse(text.replaceAll(server.url, ''))];
  };
  return Object.fromEntries(await Promise.all(routes.map(ask)).finally(server.close));
}

/** What the command line and the server find in the release's data folder, with no connection. */
export async function dataFolderContent(root: string, release: string) {
  const options = { cli: cliOf(root), home: copyOfFixture(release, 'home'), cwd: tempFolder() };
  const run = (line: string) => runCli([...line.split(' '), '--offline'], options);
  const show = await run(`show ${Object.values(STORED).join(' ')} --json`);
  const [search, , routes] = await Promise.all([
    run('search parser --json'),
    run('export copy.jsonl'),
    askServer([], options, [`/api/cves/${STORED.changed}/history`]),
  ]);
  const exported = parseLines(fs.readFileSync(path.join(options.cwd, 'copy.jsonl'), 'utf8'));
  return { show: show.json(), search: search.json(), exported, ...routes };
}

/** What `check` finds in the project, with nothing but the release's advisory database. */
export async function storedFindings(root: string, release: string) {
  const options = {
    cli: cliOf(root),
    home: copyOfFixture(release, 'home'),
    cwd: copyOfFixture(release, 'project'),
  };
  const { json } = await runCli(['check', '--offline', '--json'], options);
  return json()
    .map(({ finding_id, vendor_issue_id, affected_package, version, fixed_version }) => ({
      finding_id,
      vendor_issue_id,
      affected_package,
      version,
      fixed_version,
    }))
    .sort((a, b) => a.finding_id.localeCompare(b.finding_id));
}

/** The server's routes, and its replies on the release's `serve --data` folder. */
export async function serviceContent(root: string, release: string) {
  const data = copyOfFixture(release, 'service');
  const [{ finding_id }] = parseLines(fs.readFileSync(path.join(data, 'findings.jsonl'), 'utf8'));
  const ofCve = ['', '/malware', '/critical_indicators', '/score_history?scoring_model=all', '/history'];
  const { '/openapi.json': api, ...replies } = await askServer(['--data', data], { cli: cliOf(root) }, [
    ...ofCve.map((ending) => `/api/cves/${STORED.cached}${ending}`),
    ...['search?q=', finding_id, `${finding_id}/cves`].map((ending) => `/api/findings/${ending}`),
    '/api/saved_queries',
    '/api/saved_queries/exploited',
    '/openapi.json',
  ]);
  const routes = Object.entries(api.paths).map(([route, { get }]) => [
    route,
    Object.fromEntries((get.parameters ?? []).map((parameter) => [parameter.name, parameter.in])),
  ]);
  return { routes: Object.fromEntries(routes), ...replies };
}
