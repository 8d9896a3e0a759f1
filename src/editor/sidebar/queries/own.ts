import * as v from 'valibot';
import * as vscode from 'vscode';
import { plainLabel } from '../../../base/escape';
import { CVE_KEYS } from '../../../query/keys';
import { parseCveQuery } from '../../../query/parse';
import { askQuery } from '../askQuery';
import type { QueryRef, Row } from '../row';

const OwnQuerySchema = v.looseObject({ name: v.optional(v.string(), ''), query: v.string() });
export type OwnQuery = v.InferOutput<typeof OwnQuerySchema>;

export type OwnQueryRef = Extract<QueryRef, { index: number }>;
type Origin = OwnQueryRef['origin'];

/**
 * The entries as they are written, so that changing one never drops another that has a typo. The editor
 * would let the project's list hide the user's.
 */
function entries(origin: Origin): unknown[] {
  const levels = vscode.workspace.getConfiguration('cveLens').inspect('savedQueries');
  const list = origin === 'user' ? levels?.globalValue : levels?.workspaceValue;
  return Array.isArray(list) ? list : [];
}

/** The user's queries, then the project's. One that is not a name and a query has no `saved`. */
export function ownQueries(): { ref: OwnQueryRef; saved: OwnQuery | undefined }[] {
  return (['user', 'project'] as const).flatMap((origin) =>
    entries(origin).map((entry, index) => ({ ref: { origin, index }, saved: parseEntry(entry) })),
  );
}

export function readOwnQuery({ origin, index }: OwnQueryRef): OwnQuery | undefined {
  return parseEntry(entries(origin)[index]);
}

function parseEntry(entry: unknown): OwnQuery | undefined {
  const result = v.safeParse(OwnQuerySchema, entry);
  return result.success ? result.output : undefined;
}

/** Resolves with whether one was added. */
export async function addQuery(given: string): Promise<boolean> {
  const title = 'Add Saved Query';
  parseCveQuery(given);
  const query = given.trim() || (await askCveQuery(title, ''));
  const name = query && (await askName(title, query));
  const origin = name && (await askOrigin(title));
  if (origin) {
    await save(origin, [...entries(origin), { name, query }]);
  }
  return Boolean(origin);
}

export async function editQuery({ savedQuery: ref }: Pick<Row, 'savedQuery'>): Promise<void> {
  if (!ref || ref.origin === 'shared') {
    return;
  }
  const title = 'Edit Saved Query';
  const before = readOwnQuery(ref);
  const query = await askCveQuery(title, before?.query ?? '');
  const name =
    query && (await askName(title, before?.name && before.name !== before.query ? before.name : query));
  if (name) {
    await save(ref.origin, entries(ref.origin).toSpliced(ref.index, 1, { ...before, name, query }));
  }
}

export async function removeQuery({ savedQuery: ref }: Pick<Row, 'savedQuery'>): Promise<void> {
  if (!ref || ref.origin === 'shared') {
    return;
  }
  const { name, query } = readOwnQuery(ref) ?? {};
  const place = ref.origin === 'project' ? " from the project's settings" : '';
  const question = `Remove the saved query${name ? ` "${plainLabel(name)}"` : ''}${place}?`;
  if (
    await vscode.window.showWarningMessage(
      question,
      { modal: true, detail: plainLabel(query ?? '') },
      'Remove',
    )
  ) {
    await save(ref.origin, entries(ref.origin).toSpliced(ref.index, 1));
  }
}

async function askOrigin(title: string): Promise<Origin | undefined> {
  if (!vscode.workspace.workspaceFolders?.length) {
    return 'user';
  }
  const choices = [
    { origin: 'user', label: '$(bookmark) For me', description: 'in the user settings, for every project' },
    { origin: 'project', label: '$(root-folder) For this project', description: 'in the workspace settings' },
  ] as const;
  return (await vscode.window.showQuickPick(choices, { title, placeHolder: 'Where to save it' }))?.origin;
}

function askCveQuery(title: string, value: string): Promise<string | undefined> {
  return askQuery({
    title,
    placeholder: 'Words or filters, as in: vendor:apache score:>10',
    value,
    keys: CVE_KEYS,
    describe: (text) => (parseCveQuery(text).length > 0 ? 'Save this query' : undefined),
  });
}

async function askName(title: string, value: string): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    title,
    value,
    prompt: 'The name to show in the Saved Queries view.',
    validateInput: (text) => (text.trim() ? undefined : 'Enter a name.'),
  });
  return name?.trim();
}

async function save(origin: Origin, queries: unknown[]): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await vscode.workspace
    .getConfiguration('cveLens')
    .update('savedQueries', queries.length > 0 ? queries : undefined, origin === 'user' ? Global : Workspace);
}
