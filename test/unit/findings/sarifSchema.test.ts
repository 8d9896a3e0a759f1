import assert from 'node:assert/strict';
import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { runCli } from '../../support/cli';
import { IDS, startFeedServer } from '../../support/feedServer';
import { packageLock, trivyReport } from '../../support/reports';
import { tempFolder } from '../../support/temp';

const LOCK = 'café [shop]/package-lock.json';
const PROJECT = {
  [LOCK]: packageLock({ calm: '1.0.0', widget: '1.0.0' }),
  'trivy.json': trivyReport(LOCK, [
    { id: IDS.exploited, aliases: ['GHSA-2222-3333-4444'] },
    { id: IDS.likely, name: 'calm' },
    { id: 'VENDOR-1', name: 'calm' },
  ]),
  'trivy-image.json': trivyReport('image', [{ id: IDS.unlikely }]),
  '.trivyignore': `# Not reachable\n${IDS.likely}\n`,
};

describe("SARIF output, against the standard's schema", () => {
  let feeds, validate;
  const sarifFor = async (files) =>
    JSON.parse(
      (await runCli(['check', '--format', 'sarif'], { cwd: tempFolder(files), mirror: feeds.url })).stdout,
    );
  const errorsIn = (sarif) => (validate(sarif) ? [] : validate.errors);

  before(async () => {
    feeds = await startFeedServer();
    // One of the schema's patterns is not valid in Unicode mode.
    validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  });
  after(() => feeds.close());

  it('is valid with open, suppressed and unrated findings', async () => {
    const sarif = await sarifFor(PROJECT);
    const { results } = sarif.runs[0];
    assert.deepEqual([results.length, errorsIn(sarif)], [4, []]);
    results[0].locations[0].physicalLocation.artifactLocation.uri = LOCK;
    assert.match(errorsIn(sarif)[0].message, /uri-reference/);
  });

  it('is valid with no finding, and a file that could not be read', async () => {
    const sarif = await sarifFor({
      'package-lock.json': packageLock(),
      'trivy.json': '{"SchemaVersion": 2,',
    });
    assert.deepEqual([sarif.runs[0].invocations[0].executionSuccessful, errorsIn(sarif)], [false, []]);
  });
});
