const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');
const { listLicenses } = require('./scripts/lib/licenses');
const { buildPolicySchema } = require('./scripts/lib/policySchema');

const watch = process.argv.includes('--watch');
const dist = path.join(__dirname, 'dist');
const shared = {
  absWorkingDir: __dirname,
  bundle: true,
  minify: !watch,
  metafile: true,
  logLevel: 'warning',
};

/**
 * esbuild splits code only as ES modules, and the extension host loads CommonJS. So each chunk is
 * converted as it is written, which turns `import()` into a `require` on first use.
 */
const writeAsCommonJs = {
  name: 'write-as-commonjs',
  setup(build) {
    build.onEnd(async ({ outputFiles = [] }) => {
      for (const file of outputFiles) {
        const { code } = await esbuild.transform(file.text, {
          format: 'cjs',
          target: 'node20',
          supported: { 'dynamic-import': false },
          minify: !watch,
          sourcemap: watch && 'inline',
          logLevel: 'error',
        });
        fs.mkdirSync(path.dirname(file.path), { recursive: true });
        fs.writeFileSync(file.path, code);
      }
    });
  },
};

const forNode = {
  ...shared,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  splitting: true,
  // Some libraries' CommonJS builds hide their `require` calls from a bundler.
  mainFields: ['module', 'main'],
  external: ['vscode', '@photostructure/sqlite'],
  sourcemap: watch && 'inline',
  outdir: dist,
  write: false,
  plugins: [writeAsCommonJs],
};

/** Large libraries that most commands never call. Each is a file of its own, with these entry points. */
const CLI_LIBRARIES = {
  cvss: ['ae-cvss-calculator'],
  mcp: ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'],
  re2js: ['re2js'],
  undici: ['undici'],
};

const separateLibraries = {
  name: 'separate-libraries',
  setup(build) {
    for (const [name, entries] of Object.entries(CLI_LIBRARIES)) {
      build.onResolve({ filter: new RegExp(`^(${entries.join('|')})$`) }, ({ namespace }) =>
        namespace === 'library' ? undefined : { path: `./${name}.js`, external: true },
      );
    }
    build.onResolve({ filter: /^library:/ }, (entry) => ({
      path: entry.path.split(':')[1],
      namespace: 'library',
    }));
    build.onLoad({ filter: /./, namespace: 'library' }, (entry) => ({
      contents: `module.exports = { ${CLI_LIBRARIES[entry.path].map((each) => `...require('${each}')`)} };`,
      resolveDir: __dirname,
    }));
  },
};

const builds = {
  extension: {
    ...forNode,
    entryPoints: {
      extension: 'src/extension.ts',
      worker: 'src/engine/worker.ts',
      pipeline: 'src/engine/thread/main.ts',
    },
    chunkNames: 'chunks/[name]-[hash]',
  },
  // Built apart, so that undici never reaches the extension host. It is one file, as the launcher caches its
  // bytecode. A module behind `import()` still runs only on first use.
  cli: {
    ...forNode,
    entryPoints: {
      cli: 'src/cli/launcher.ts',
      'cli-chunks/main': 'src/cli/main.ts',
      ...Object.fromEntries(
        Object.keys(CLI_LIBRARIES).map((name) => [`cli-chunks/${name}`, `library:${name}`]),
      ),
    },
    format: 'cjs',
    splitting: false,
    supported: { 'dynamic-import': false },
    write: true,
    plugins: [separateLibraries],
  },
  webview: {
    ...shared,
    entryPoints: ['src/webview/main.tsx'],
    target: 'es2023',
    loader: { '.ttf': 'file' },
    outdir: path.join(dist, 'webview'),
  },
};

/** Tree-sitter, which does not work once it is bundled, and each `Grammar` of src/syntax/source/parser.ts. */
const TREE_SITTER_FILES = [
  'tree-sitter.js',
  'tree-sitter.wasm',
  ...['tsx', 'typescript', 'python', 'go', 'rust', 'java'].map((name) => `tree-sitter-${name}.wasm`),
].map((name) => `node_modules/@vscode/tree-sitter-wasm/wasm/${name}`);

async function main() {
  fs.rmSync(dist, { recursive: true, force: true });
  fs.mkdirSync(dist);
  for (const file of TREE_SITTER_FILES) {
    fs.cpSync(path.join(__dirname, file), path.join(dist, 'grammars', path.basename(file)));
  }
  fs.writeFileSync(path.join(dist, 'policy.schema.json'), await buildPolicySchema(__dirname));
  if (watch) {
    for (const options of Object.values(builds)) {
      await (await esbuild.context({ ...options, logLevel: 'info' })).watch();
    }
    return;
  }
  const results = await Promise.all(Object.values(builds).map((options) => esbuild.build(options)));
  const metafiles = results.map(({ metafile }) => metafile);
  fs.writeFileSync(
    path.join(dist, 'third-party-licenses.txt'),
    listLicenses(__dirname, metafiles, TREE_SITTER_FILES),
  );
  // Tells the tests and the benches what each entry point loads at its start.
  fs.mkdirSync(path.join(__dirname, 'out'), { recursive: true });
  for (const [index, name] of Object.keys(builds).entries()) {
    fs.writeFileSync(path.join(__dirname, 'out', `${name}.meta.json`), JSON.stringify(metafiles[index]));
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
