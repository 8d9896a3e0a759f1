// Usage: node scripts/package.js [FILE.vsix]. Without a file it builds first, and writes cve-lens.vsix.
const fs = require('node:fs');
const path = require('node:path');
const { runMain } = require('./lib/processes');
const { ROOT, prepare } = require('./lib/project');

const README = 'out/README.md';

/** The Extensions view follows only web addresses: a relative picture shows as broken, and a link is dead. */
function withoutRelativeLinks(markdown) {
  return markdown
    .replace(/^!\[.*\]\((?!https:).*\)\n+/gm, '')
    .replace(/\[([^\]]*)\]\((?!https:)[^)]*\)/g, '$1');
}

runMain(async ([vsix]) => {
  if (!vsix) {
    await prepare();
  }
  fs.writeFileSync(
    path.join(ROOT, README),
    withoutRelativeLinks(fs.readFileSync(path.join(ROOT, 'README.md'), 'utf8')),
  );
  await require('@vscode/vsce').createVSIX({
    cwd: ROOT,
    packagePath: vsix ?? path.join(ROOT, 'cve-lens.vsix'),
    readmePath: README,
    dependencies: false,
    allowMissingRepository: true,
  });
  return 0;
});
