import assert from 'node:assert/strict';
import fs from 'node:fs';
import { loadReaders, readDependencies } from '../../src/ecosystems/readers';
import { runInExtensionHost } from '../support/extensionHost';
import { sharedPath } from '../support/shared';
import { tempFolder } from '../support/temp';

const DISTRIBUTION = 'github.com/docker/distribution v2.7.1+incompatible';
const LOCKED =
  'axios body-parser cookie express follow-redirects jsonwebtoken lodash mongoose mpath mquery path-to-regexp qs send serve-static';

/** `trivy-gomod/submod2/go.mod` doesn't name its reported package, and so has no mark. */
const MARKED_LINES = {
  'npm-three-scanners/package.json': [
    '"axios": "^0.19.0",',
    '"express": "^4.17.1",',
    '"jsonwebtoken": "^8.5.1",',
    '"lodash": "^4.17.4",',
    '"mongoose": "^5.9.0"',
  ],
  'npm-three-scanners/package-lock.json': LOCKED.split(' ').map((name) => `"node_modules/${name}": {`),
  'trivy-gomod/go.mod': [
    'github.com/open-policy-agent/opa v0.35.0',
    `${DISTRIBUTION} // indirect`,
    'golang.org/x/text v0.3.6 // indirect',
  ],
  'trivy-gomod/submod/go.mod': [DISTRIBUTION],
  'trivy-npm/package-lock.json': ['"jquery": {'],
  'trivy-pip/requirements.txt': ['Werkzeug==0.11'],
  'trivy-pnpm/pnpm-lock.yaml': ['/jquery@3.3.9:', '/lodash@4.17.4:'],
  'trivy-pom/pom.xml': ['<artifactId>jackson-databind</artifactId>'],
};

describe('real manifests and lockfiles', () => {
  before(() => loadReaders(['pnpm-lock.yaml']));

  it('get each mark on the right line in the editor @slow', async function () {
    this.timeout(180_000);
    const folder = tempFolder();
    fs.cpSync(sharedPath('data', 'reports', 'pairs'), folder, { recursive: true });
    const input = { total: Object.values(MARKED_LINES).flat().length };
    const marked = await runInExtensionHost(`${__dirname}/pairs.host.ts`, {
      folder,
      input,
      settings: { 'cveLens.offline': true },
    });
    assert.deepEqual(marked, MARKED_LINES);
  });

  it("give a large pnpm lockfile's whole graph", () => {
    const file = sharedPath('data', 'lockfiles', 'pnpm-lock.yaml');
    const text = fs.readFileSync(file, 'utf8');
    const { dependencies } = readDependencies(file, text);
    const keys = new Set(dependencies.flatMap((each) => each.keys));
    assert.equal(dependencies.length, text.match(/^ {4}resolution:/gm).length);
    assert.deepEqual(
      dependencies.flatMap(({ needs }) => needs).filter(({ key }) => !keys.has(key)),
      [],
    );
  });
});
