// An ESLint rule. The usual plugins pass over imports of types, which tie files together just as well.
const fs = require('node:fs');
const path = require('node:path');
const { preProcessFile } = require('typescript');

/** The source files that a text imports, each with the offset of its name. */
function importsIn(file, text) {
  return preProcessFile(text).importedFiles.flatMap(({ fileName, pos }) => {
    const base = path.resolve(path.dirname(file), fileName);
    const candidates = fileName.startsWith('.')
      ? [`${base}.ts`, `${base}.tsx`, path.join(base, 'index.ts')]
      : [];
    const target = candidates.find((candidate) => fs.existsSync(candidate));
    return target ? [{ target, pos }] : [];
  });
}

/** An editor keeps ESLint running, so what was read expires. */
const cache = new Map();
const RECHECK_MS = 5000;

function targetsOf(file) {
  if (!(Date.now() - cache.get(file)?.readAt < RECHECK_MS)) {
    const targets = importsIn(file, fs.readFileSync(file, 'utf8')).map(({ target }) => target);
    cache.set(file, { targets, readAt: Date.now() });
  }
  return cache.get(file).targets;
}

/** The shortest chain of imports from one file to another. */
function chainBetween(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) {
      return chain;
    }
    for (const target of targetsOf(file).filter((each) => !chains.has(each))) {
      chains.set(target, [...chain, target]);
    }
  }
  return undefined;
}

module.exports = {
  meta: { type: 'problem', messages: { cycle: 'Import cycle: {{chain}}.' } },
  create: (context) => ({
    Program() {
      const { filename, sourceCode, cwd } = context;
      for (const { target, pos } of importsIn(filename, sourceCode.text)) {
        const chain = chainBetween(target, filename)?.map((file) => path.relative(cwd, file));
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
