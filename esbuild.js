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

/** Large libraries that most runs never call, by the file in dist/ that has them. Even unused code is parsed. */
const LIBRARIES = {
  'chunks/cvss': ['ae-cvss-calculator'],
  'chunks/re2js': ['re2js'],
  'cli-chunks/mcp': ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'],
  'cli-chunks/undici': ['undici'],
};

const separateLibraries = {
  name: 'separate-libraries',
  setup(build) {
    for (const [file, modules] of Object.entries(LIBRARIES)) {
      build.onResolve({ filter: new RegExp(`^(${modules.join('|')})$`) }, ({ namespace }) =>
        namespace === 'library' ? undefined : { path: `../${file}.js`, external: true },
      );
    }
    build.onResolve({ filter: /^library:/ }, (entry) => ({
      path: entry.path.split(':')[1],
      namespace: 'library',
    }));
    build.onLoad({ filter: /./, namespace: 'library' }, (entry) => ({
      contents: `module.exports = { ${LIBRARIES[entry.path].map((name) => `...require('${name}')`)} };`,
      resolveDir: __dirname,
    }));
  },
};

/** esbuild would add 500 bytes of helpers to each chunk for this, which is a sixth of what activation loads. */
function withCommonJsExports(chunk) {
  return chunk.replace(/\bexport\s*\{([\w$,\s]+)\};(?=\s*(\/[*/]|$))/, (_, list) => {
    const names = list.split(',').map((each) => each.trim().split(' as '));
    const getters = names.map(([local, exported = local]) => `get ${exported}() { return ${local}; }`);
    return `module.exports = { __esModule: true, ${getters} };`;
  });
}

/**
 * esbuild splits code only as ES modules, and the extension host loads CommonJS. So each chunk is
 * converted as it is written, which turns `import()` into a `require` on first use.
 */
const writeAsCommonJs = {
  name: 'write-as-commonjs',
  setup(build) {
    build.onEnd(async ({ outputFiles = [] }) => {
      for (const file of outputFiles) {
        // The paths of the libraries are written for a chunk, and an entry point lies one folder higher.
        const text =
          path.dirname(file.path) === dist ? file.text.replaceAll('"../chunks/', '"./chunks/') : file.text;
        const { code } = await esbuild.transform(withCommonJsExports(text), {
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

/** One character outside ASCII makes V8 keep the whole program in two bytes a character, which slows every start. */
const escapeProgram = {
  name: 'escape-program',
  setup(build) {
    build.onEnd(({ errors }) => {
      const file = path.join(dist, 'cli-chunks', 'main.js');
      const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
      // esbuild has done so for all but regular expressions.
      if (errors.length === 0) {
        fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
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
  chunkNames: 'chunks/[name]-[hash]',
  // Some libraries' CommonJS builds hide their `require` calls from a bundler.
  mainFields: ['module', 'main'],
  external: ['vscode', '@photostructure/sqlite'],
  sourcemap: watch && 'inline',
  outdir: dist,
  write: false,
  plugins: [separateLibraries, writeAsCommonJs],
};

const builds = {
  extension: { ...forNode, entryPoints: { extension: 'src/extension.ts' } },
  // In one build with the extension, their `import()` calls would cut its code into many more chunks.
  threads: {
    ...forNode,
    entryPoints: { worker: 'src/engine/worker.ts', pipeline: 'src/engine/thread/main.ts' },
  },
  // Built apart, so that undici never reaches the extension host. It is one file, as the launcher caches its
  // bytecode. A module behind `import()` still runs only on first use.
  cli: {
    ...forNode,
    entryPoints: {
      cli: 'src/cli/launcher.ts',
      'cli-chunks/main': 'src/cli/main.ts',
      ...Object.fromEntries(Object.keys(LIBRARIES).map((file) => [file, `library:${file}`])),
    },
    format: 'cjs',
    splitting: false,
    supported: { 'dynamic-import': false },
    write: true,
    plugins: [separateLibraries, escapeProgram],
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
