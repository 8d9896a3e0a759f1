import assert from 'node:assert/strict';
import { findPrivateNames, listRegistryUsers } from '../../../../src/inventory/privateNames';
import { inventoryOf } from '../../../support/inventoryOf';
import { usePlanner } from '../../fixes/planner';
import { hosted, pubspecLock, samples } from './samples';

describe('a Dart project', () => {
  const { planFor } = usePlanner();
  const { files } = samples.projects.Pub;

  it('agrees with its lockfile by the caret of Pub, and by its overrides', async () => {
    const completeness = async (range: string, more = {}) => {
      const { projects } = await inventoryOf({
        'pubspec.yaml': `name: app\ndependencies:\n  web: ${range}\n`,
        'pubspec.lock': pubspecLock(hosted('web', 'direct main', '0.0.5')),
        ...more,
      });
      return projects[0].completeness;
    };
    assert.equal(await completeness('^0.0.3'), 'complete');
    assert.notEqual(await completeness('^0.1.0'), 'complete');
    const overrides = { 'pubspec_overrides.yaml': 'dependency_overrides:\n  web: 0.0.5\n' };
    assert.equal(await completeness('^0.1.0', overrides), 'complete');
  });

  it('keeps the packages of its own repository private', async () => {
    const own = 'https://pub.example.com';
    const { projects } = await inventoryOf({
      'pubspec.yaml': `name: app\ndependencies:\n  web: any\n  inner: { hosted: "${own}" }\n`,
      'pubspec.lock': pubspecLock(
        hosted('inner', 'direct main', '1.0.0', own),
        hosted('inner_base', 'transitive', '1.0.0', own),
        hosted('web', 'direct main'),
      ),
    });
    const { names } = await findPrivateNames(listRegistryUsers(projects));
    assert.deepEqual([...new Set(names.map(({ pattern }) => pattern))].sort(), ['inner', 'inner_base']);
  });

  it('keeps them private when only the lockfile names their repository, unless it is a mirror', async () => {
    const privateBeside = async (url) => {
      const { projects } = await inventoryOf({
        'pubspec.lock': pubspecLock(
          hosted('inner', 'transitive', '1.0.0', 'https://pub.example.com'),
          hosted('web', 'direct main', '1.0.0', url),
          hosted('zip', 'transitive', '1.0.0', url),
        ),
      });
      return (await findPrivateNames(listRegistryUsers(projects))).names.map(({ pattern }) => pattern);
    };
    assert.deepEqual(await privateBeside('https://other.example.com'), ['inner']);
    assert.deepEqual(await privateBeside('https://pub.example.com'), []);
  });

  it('gets a step for a direct and for a transitive package', async () => {
    const plan = await planFor(
      files,
      'pubspec.lock',
      ['web', '1.0.12', '2.1.0'],
      ['zip', '1.0.12', '1.0.13'],
    );
    assert.deepEqual(plan.edited, { 'pubspec.yaml': 'name: app\ndependencies:\n  web: ^2.1.0\n' });
    assert.deepEqual(plan.commands, ['dart pub upgrade web zip']);
  });
});
