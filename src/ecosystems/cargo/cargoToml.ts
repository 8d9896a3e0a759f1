import { parseToml } from '../../syntax/toml';
import { membersAt, nodeAt, copySpan, stringAt, stringsAt, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing } from '../dependency';

const SECTIONS = [
  'dependencies',
  'dev-dependencies',
  'build-dependencies',
  'dev_dependencies',
  'build_dependencies',
];

export function readCargoToml(text: string): Listing {
  const root = parseToml(text);
  const owner = stringAt(root, 'package', 'name') ?? '';
  const workspace = nodeAt(root, 'workspace');
  const scopes = [root, workspace, ...membersAt(root, 'target').map(({ value }) => value)];
  const entries = scopes
    .flatMap((scope) =>
      SECTIONS.flatMap((section) =>
        membersAt(scope, section).map((member) => ({ ...member, scope, section })),
      ),
    )
    .map(({ key, keySpan, value, scope, section }): Entry => {
      const name = stringAt(value, 'package') ?? key;
      const range = textAt(value) ?? textAt(value, 'version');
      return {
        name,
        // A bare version is a range here.
        version: /^=\s*(\d+\.\d+\.\d+[\w.+-]*)$/.exec(range?.value ?? '')?.[1] ?? null,
        span: keySpan,
        alias: name === key ? undefined : key,
        kind: stringAt(value, 'optional') === 'true' ? 'optional' : undefined,
        source: nodeAt(value, 'path') ? 'workspace' : nodeAt(value, 'git') ? 'remote' : 'registry',
        requirement: range && { value: range.value, ...copySpan(range) },
        keys: [directKey(owner, name)],
        // The workspace's list counts only where a member refers to it.
        ...(scope === workspace
          ? { direct: null, isDeclarationOnly: true }
          : { dev: section.startsWith('dev') }),
      };
    });
  const excluded = stringsAt(workspace, 'exclude').map((folder) => `!${folder}`);
  return {
    entries,
    projectName: owner || undefined,
    members: [...stringsAt(workspace, 'members'), ...excluded],
  };
}
