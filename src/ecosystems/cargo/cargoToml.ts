import path from 'node:path';
import { once } from 'es-toolkit';
import { LensError } from '../../base/errors';
import { parseToml } from '../../syntax/toml';
import { membersAt, nodeAt, copySpan, stringAt, stringsAt, type SyntaxNode, textAt } from '../../syntax/tree';
import { directKey, type Entry, type Listing } from '../dependency';
import { type ReadContext, Shared, type SharedParser } from '../readContext';
import { foldersUpward, tryParse } from '../relatedFiles';

const SECTIONS = [
  'dependencies',
  'dev-dependencies',
  'build-dependencies',
  'dev_dependencies',
  'build_dependencies',
];

const MANIFEST: SharedParser<SyntaxNode> = new Shared((text) => parseToml(text));

export function readCargoToml(text: string, context: ReadContext): Listing {
  const root = parseToml(text);
  const owner = stringAt(root, 'package', 'name') ?? '';
  const workspace = nodeAt(root, 'workspace');
  const findShared = once(() => nodeAt(workspace ?? findWorkspaceTable(root, context), 'dependencies'));
  const scopes = [root, workspace, ...membersAt(root, 'target').map(({ value }) => value)];
  const entries = scopes
    .flatMap((scope) =>
      SECTIONS.flatMap((section) =>
        membersAt(scope, section).map((member) => ({ ...member, scope, section })),
      ),
    )
    .map(({ key, keySpan, value, scope, section }): Entry => {
      const origin = (stringAt(value, 'workspace') === 'true' && nodeAt(findShared(), key)) || value;
      const name = stringAt(origin, 'package') ?? key;
      const range = textAt(value) ?? textAt(value, 'version');
      return {
        name,
        // A bare version is a range here.
        version: /^=\s*(\d+\.\d+\.\d+[\w.+-]*)$/.exec(range?.value ?? '')?.[1] ?? null,
        span: keySpan,
        alias: name === key ? undefined : key,
        kind: stringAt(value, 'optional') === 'true' ? 'optional' : undefined,
        source: nodeAt(origin, 'path') ? 'workspace' : nodeAt(origin, 'git') ? 'remote' : 'registry',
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

/** That of the manifest which `package.workspace` names, or else of the nearest one above. */
function findWorkspaceTable(root: SyntaxNode, context: ReadContext): SyntaxNode | undefined {
  const named = stringAt(root, 'package', 'workspace');
  for (const folder of named === undefined ? foldersUpward(context).slice(1) : [named]) {
    const manifest = tryParse(context, path.join(folder, 'Cargo.toml'), MANIFEST);
    const table = manifest instanceof LensError ? undefined : nodeAt(manifest, 'workspace');
    if (table) {
      return table;
    }
  }
  return undefined;
}
