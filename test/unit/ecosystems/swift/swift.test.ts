import assert from 'node:assert/strict';
import { entriesFor } from '../../../../src/advisories/affected';
import { swiftPackageName } from '../../../../src/ecosystems/swift/names';
import { emptyAdvisory } from '../../../../src/model/advisory';
import { usePlanner } from '../../fixes/planner';
import { manifest, samples, url } from './samples';

describe('a Swift project', () => {
  const { planFor } = usePlanner();
  const { files } = samples.projects.SwiftPM;
  const WEB = 'git.example.org/net/web';

  it('names a package without the credentials, port or suffix of its URL', () => {
    const urls = [
      'https://user:secret@git.example.org/net/web.git/',
      'ssh://git@git.example.org:2222/net/web',
      'git@git.example.org:net/web.git',
    ];
    assert.deepEqual(urls.map(swiftPackageName), [WEB, WEB, WEB]);
  });

  it("is named by an advisory that has its URL or only its repository, and not by a fork's", () => {
    const isNamedBy = (name: string) => {
      const affected = [{ ecosystem: 'SwiftURL', name, ranges: [], versions: [] }];
      return (
        entriesFor({ ...emptyAdvisory('GHSA-1'), affected }, { ecosystem: 'SwiftURL', name: WEB }).length > 0
      );
    };
    assert.deepEqual([WEB, url('Web'), 'web', 'git.example.org/fork/web'].map(isNamedBy), [
      true,
      true,
      true,
      false,
    ]);
  });

  it('gets a step, and no edit that would empty a range', async () => {
    const plan = await planFor(files, 'Package.resolved', [WEB, '1.0.12', '2.1.0']);
    assert.deepEqual(plan.edited, {
      'Package.swift': manifest(`.package(url: "${url('web')}", from: "2.1.0")`),
    });
    assert.deepEqual(plan.commands, ['swift package update web']);
    const ranged = {
      ...files,
      'Package.swift': manifest(`.package(url: "${url('web')}", "1.0.0"..<"2.0.0")`),
    };
    assert.deepEqual((await planFor(ranged, 'Package.resolved', [WEB, '1.0.12', '2.1.0'])).edited, {});
  });
});
