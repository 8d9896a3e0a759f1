// What a release offered and stored. `record.ts` writes the fixture, and the tests compare today's build with it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, tempFolder } from '../support/temp';

export const RELEASES = ['0.1.0', '0.2.0'];

export const fixtureFolder = (release: string) => path.join(ROOT, 'test', 'fixtures', `release-${release}`);

/** Release 0.2.0 added `check` and the commands around it, and the advisory database. */
export const hasCheck = (release: string) => release !== '0.1.0';

/** The ids in the fixture's data folder. */
export const STORED = {
  cached: 'CVE-2021-44228',
  /** Watched. It became known exploited, so it has an observed change and an unread alert. */
  changed: 'CVE-2023-900001',
  /** Watched, with an alert that was dismissed. */
  dismissed: 'CVE-2023-900003',
  onlyInCopy: 'CVE-2022-900100',
};

export const readFixture = (release: string, name: string) =>
  JSON.parse(fs.readFileSync(path.join(fixtureFolder(release), name), 'utf8'));

/** A copy, as opening a data folder may migrate it. */
export function copyOfFixture(release: string, name: 'home' | 'project' | 'service') {
  const folder = tempFolder();
  fs.cpSync(path.join(fixtureFolder(release), name), folder, { recursive: true });
  return folder;
}

/** Like `deepEqual`, but objects may have gained members. */
export function assertIncludes(today, released, where = '') {
  if (typeof released !== 'object' || released === null) {
    return assert.equal(today, released, `${where} was ${released}, and is now ${JSON.stringify(today)}`);
  }
  assert.ok(today, `${where} is missing`);
  if (where.endsWith('/cve_lens/missing')) {
    // A set of feeds, whose order has no meaning.
    return assert.deepEqual(new Set(today), new Set(released as string[]), `${where} names other feeds`);
  }
  if (Array.isArray(released)) {
    assert.equal(today.length, released.length, `${where} has another length`);
  }
  for (const [key, value] of Object.entries(released)) {
    assertIncludes(today[key], value, `${where}/${key}`);
  }
}
