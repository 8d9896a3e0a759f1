import assert from 'node:assert/strict';
import { findPrivateNames, listRegistryUsers } from '../../../../src/inventory/privateNames';
import { inventoryOf } from '../../../support/inventoryOf';
import { usePlanner } from '../../fixes/planner';
import { locked, mixExs, samples } from './samples';

describe('an Elixir project', () => {
  const { planFor } = usePlanner();
  const { files } = samples.projects.Mix;

  it('is one project with the applications of its umbrella', async () => {
    const { projects } = await inventoryOf({
      'mix.exs': 'defmodule All do\n  def project, do: [apps_path: "apps"]\nend\n',
      'apps/shop/mix.exs': files['mix.exs'],
      'mix.lock': files['mix.lock'],
    });
    assert.deepEqual(
      projects.map(({ completeness, files }) => [completeness, files.length]),
      [['complete', 3]],
    );
  });

  it('is not complete without a lockfile, or with an entry that is not understood', async () => {
    assert.equal((await inventoryOf({ 'mix.exs': mixExs() })).projects[0].completeness, 'declared');
    const { messages } = await inventoryOf({
      'mix.lock': `%{\n${locked('web')}  zip {:hex, :zip, "1.0.0"},\n}`,
    });
    assert.match(messages('mix.lock'), /Line 3 is not valid in a Mix lockfile/);
  });

  it("keeps an organization's packages private", async () => {
    const lockfile = `%{\n${locked('web')}${locked('inner', [], 'inner', 'hexpm:acme')}}`;
    const { projects } = await inventoryOf({ 'mix.lock': lockfile });
    const { names } = await findPrivateNames(listRegistryUsers(projects));
    assert.deepEqual(
      names.map(({ pattern }) => pattern),
      ['inner'],
    );
  });

  it("gets a step that follows its parents' ranges", async () => {
    const allowed = await planFor(files, 'mix.lock', ['zip', '1.0.12', '1.4.0']);
    assert.deepEqual([allowed.steps[0].action, allowed.commands], ['refresh', ['mix deps.update zip']]);
    const pinned = await planFor(files, 'mix.lock', ['base', '1.0.12', '1.4.0']);
    assert.deepEqual(pinned.steps[0].pinnedBy, ['web 1.0.12']);
    const direct = await planFor(files, 'mix.lock', ['web', '1.0.12', '2.1.0']);
    assert.deepEqual(direct.edited, { 'mix.exs': mixExs('{:web, "~> 2.1"}') });
  });
});
