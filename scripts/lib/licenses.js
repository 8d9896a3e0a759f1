const fs = require('node:fs');
const path = require('node:path');

const LICENSE_FILE = /^(licen[sc]e|copying|notice)/i;

/** The license of every package whose code is in one of the esbuild metafiles or among the copied files, as one text. */
function listLicenses(root, metafiles, copied = []) {
  const bundled = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(
    [...bundled, ...copied].flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
  );
  const sections = [...folders].map((folder) => {
    const read = (file) => fs.readFileSync(path.resolve(root, folder, file), 'utf8').trim();
    const { name, version, license, author } = JSON.parse(read('package.json'));
    const texts = fs
      .readdirSync(path.resolve(root, folder))
      .filter((file) => LICENSE_FILE.test(file))
      .map(read);
    const credit = `By ${author?.name ?? author ?? 'its authors'}. The package has no license text.`;
    return `${name} ${version} (${license})\n\n${texts.join('\n\n') || credit}\n`;
  });
  return ['CVE Lens includes these packages.\n', ...sections.sort()].join(`\n${'-'.repeat(80)}\n`);
}

module.exports = { listLicenses };
