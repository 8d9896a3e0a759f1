import path from 'node:path';
import { omit } from 'es-toolkit';
import * as v from 'valibot';
import { isObject } from '../../base/validate';
import type { PackageNode } from '../../model/graph';
import { alternatives } from '../../syntax/source/facts';
import { listLoaders, runsUnknownCommand } from '../loaders';
import type { NamingContext, ProjectNames, SourceRules } from '../sourceRules';

/** Members of package.json that use no package. */
const NOT_SETTINGS =
  `name description keywords author contributors homepage repository bugs license workspaces
  dependencies devDependencies optionalDependencies peerDependencies peerDependenciesMeta bundleDependencies
  bundledDependencies dependenciesMeta overrides resolutions pnpm`.split(/\s+/);

/** Compilers add imports of these, or load them for a kind of file. */
const IMPLICIT =
  /^(?:@types\/.*|typescript|tslib|@babel\/runtime.*|@swc\/helpers|core-js|regenerator-runtime|sass|sass-embedded|node-sass|less|stylus|postcss)$/;

const BY_EXTENSION: Partial<Record<string, RegExp>> = {
  react: /\.[jt]sx$/,
  preact: /\.[jt]sx$/,
  'solid-js': /\.[jt]sx$/,
  vue: /\.vue$/,
  svelte: /\.svelte$/,
  astro: /\.astro$/,
};

/** Not every lockfile records peers, and not every package declares them. */
const findLoaders = listLoaders(`express: ejs pug hbs
  next: react react-dom sharp
  knex: pg mysql mysql2 sqlite3 better-sqlite3 tedious oracledb
  sequelize: pg pg-hstore mysql2 mariadb sqlite3 tedious oracledb
  typeorm: pg mysql mysql2 sqlite3 better-sqlite3 mssql mongodb oracledb
  ws: bufferutil utf-8-validate`);

/** What a tool adds to the name that its settings give: `eslint-plugin-x`, `x-loader`, `@babel/preset-x`. */
const DECORATION =
  /^(?:@[^/]+\/)?(?:[\w-]*?(?:plugin|preset|config|environment|reporter|formatter|transform|resolver|runner)-|(?:karma|grunt|gulp|postcss|remark|rehype|hexo)-)|-(?:loader|reporter|launcher|plugin|preset)$/g;

const Names = v.optional(v.record(v.string(), v.unknown()), {});
const ManifestSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    bin: v.optional(v.union([v.string(), Names]), {}),
    scripts: Names,
    peerDependencies: Names,
    peerDependenciesMeta: Names,
  }),
);

export const NPM_SOURCE: SourceRules = {
  language: 'javascript',
  readSettings(_file, text) {
    const { output } = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
    return isObject(output) ? JSON.stringify(omit(output, NOT_SETTINGS)) : '';
  },
  readNames,
};

async function readNames(context: NamingContext): Promise<ProjectNames> {
  const { project, sourceFiles, readText } = context;
  const { graph, folder } = project;
  const readManifest = async (
    ...parts: string[]
  ): Promise<v.InferOutput<typeof ManifestSchema> | undefined> => {
    const parsed = v.safeParse(ManifestSchema, await readText(...parts, 'package.json'));
    return parsed.success ? parsed.output : undefined;
  };
  const commands = new Map<PackageNode, readonly string[] | undefined>();
  const peers: [owner: string, peer: string][] = [];
  for (const { to, member = folder, declaration } of graph.directEdges) {
    const place = ['node_modules', declaration?.alias ?? to.name];
    const installed = (await readManifest(member, ...place)) ?? (await readManifest(folder, ...place));
    const { bin, peerDependencies, peerDependenciesMeta } = installed ?? {};
    commands.set(to, to.commands ?? (typeof bin === 'string' ? [] : bin && Object.keys(bin)));
    for (const peer of [
      ...Object.keys({ ...peerDependencies, ...peerDependenciesMeta }),
      ...(to.peers ?? []),
    ]) {
      peers.push([to.name, peer]);
    }
  }
  const manifests = await Promise.all(
    [...new Set(project.files.map((file) => path.dirname(file)))].map((each) => readManifest(each)),
  );
  const scripts = manifests.flatMap((manifest) => Object.entries(manifest?.scripts ?? {}));
  const otherScript = new RegExp(
    `(?:yarn|pnpm|bun) (?:run )?${alternatives(scripts.map(([name]) => name))}(?!\\S)`,
    'g',
  );
  const hasUnknownCommand = await runsUnknownCommand(
    context,
    new Set([...commands].flatMap(([{ name }, own = []]) => [path.basename(name), ...own])),
    scripts.map(([, script]) => String(script).replace(otherScript, 'true')),
  );

  return {
    findNames(node, alias) {
      const { name } = node;
      const own = commands.get(node) ?? node.commands;
      const extension = BY_EXTENSION[name];
      const short = name.replace(DECORATION, '');
      const scope = /^(@[^/]+)\/(?:eslint|prettier|stylelint)-(?:plugin|config)/.exec(name)?.[1];
      const isCommand = own === undefined && commands.has(node);
      return {
        imports: [alias ?? name],
        words: [name, short, ...(scope ? [scope] : []), ...(own ?? (isCommand ? [path.basename(name)] : []))],
        loadedBy: [
          ...findLoaders(name),
          ...peers.flatMap(([owner, peer]) => (peer === name ? owner : [])),
          // Tools such as Karma and Grunt load all the plugins that are installed.
          ...(short === name ? [] : [name.replace(/^@|[-/].*/g, '')]),
        ],
        isImplicit:
          IMPLICIT.test(name) ||
          (isCommand && hasUnknownCommand) ||
          (extension !== undefined && sourceFiles.some((file) => extension.test(file))),
      };
    },
  };
}
