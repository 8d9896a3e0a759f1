// An ESLint rule. The usual plugins pass over imports of types, which tie files together just as well.
const fs = require('node:fs');
const path = require('node:path');
const { preProcessFile } = require('typescript');

/** The source files that a text imports, each with the offset of its name. `import()` loads later, and is left out. */
function importsIn(file, text) {
  return preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
    const base = path.resolve(path.dirname(file), fileName);
    const candidates = fileName.startsWith('.')
      ? [`${base}.ts`, `${base}.tsx`, path.join(base, 'index.ts')]
      : [];
    const target = candidates.find((candidate) => fs.existsSync(candidate));
    return target && !text.endsWith('import(', pos) ? [{ target, pos }] : [];
  });
}

/** An editor keeps ESLint running, so a file is read again when it has changed. */
const cache = new Map();

function targetsOf(file) {
  const { mtimeMs } = fs.statSync(file);
  if (cache.get(file)?.mtimeMs !== mtimeMs) {
    const targets = importsIn(file, fs.readFileSync(file, 'utf8')).map(({ target }) => target);
    cache.set(file, { targets, mtimeMs });
  }
  return cache.get(file).targets;
}

/** The shortest chain of imports from one file to another. Files in `seen` are known not to lead there. */
function chainBetween(from, to, seen) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) {
      return chain;
    }
    for (const target of targetsOf(file).filter((each) => !chains.has(each) && !seen.has(each))) {
      chains.set(target, [...chain, target]);
    }
  }
  chains.forEach((_, file) => seen.add(file));
  return undefined;
}

module.exports = {
  meta: { type: 'problem', messages: { cycle: 'Import cycle: {{chain}}.' } },
  create: (context) => ({
    Program() {
      const { filename, sourceCode, cwd } = context;
      const seen = new Set();
      for (const { target, pos } of importsIn(filename, sourceCode.text)) {
        const chain = chainBetween(target, filename, seen)?.map((file) => path.relative(cwd, file));
        if (chain) {
          context.report({
            loc: sourceCode.getLocFromIndex(pos),
            messageId: 'cycle',
            data: { chain: chain.join(' -> ') },
          });
        }
      }
    },
  }),
};
