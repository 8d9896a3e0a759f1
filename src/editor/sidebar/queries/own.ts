import * as v from 'valibot';
import * as vscode from 'vscode';
import { plainLabel } from '../../../base/escape';
import { CVE_KEYS } from '../../../query/keys';
import { parseCveQuery } from '../../../query/parse';
import { setting } from '../../settings';
import { askQuery } from '../askQuery';
import type { Row } from '../row';

const OwnQuerySchema = v.looseObject({ name: v.optional(v.string(), ''), query: v.string() });
export type OwnQuery = v.InferOutput<typeof OwnQuerySchema>;

/** The entries as they are written, so that changing one never drops another that has a typo. */
function entries(): unknown[] {
  return setting('savedQueries', v.array(v.unknown()), []);
}

/** The user's queries. One that is not a name and a query is undefined. */
export function ownQueries(): (OwnQuery | undefined)[] {
  return entries().map((entry) => {
    const result = v.safeParse(OwnQuerySchema, entry);
    return result.success ? result.output : undefined;
  });
}

/** Resolves with whether one was added. */
export async function addQuery(given: string): Promise<boolean> {
  const title = 'Add Saved Query';
  parseCveQuery(given);
  const query = given.trim() || (await askCveQuery(title, ''));
  const name = query && (await askName(title, query));
  if (name) {
    await save([...entries(), { name, query }]);
  }
  return Boolean(name);
}

export async function editQuery({ queryIndex = -1 }: Pick<Row, 'queryIndex'>): Promise<void> {
  const title = 'Edit Saved Query';
  const before = ownQueries()[queryIndex];
  const query = await askCveQuery(title, before?.query ?? '');
  const name =
    query && (await askName(title, before?.name && before.name !== before.query ? before.name : query));
  if (name) {
    await save(entries().map((entry, index) => (index === queryIndex ? { ...before, name, query } : entry)));
  }
}

export async function removeQuery({ queryIndex = -1 }: Pick<Row, 'queryIndex'>): Promise<void> {
  const { name, query } = ownQueries()[queryIndex] ?? {};
  const question = `Remove the saved query${name ? ` "${plainLabel(name)}"` : ''}?`;
  if (
    await vscode.window.showWarningMessage(
      question,
      { modal: true, detail: plainLabel(query ?? '') },
      'Remove',
    )
  ) {
    await save(entries().filter((_entry, index) => index !== queryIndex));
  }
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

async function save(queries: unknown[]): Promise<void> {
  const settings = vscode.workspace.getConfiguration('cveLens');
  // A user setting would have no effect under one of the workspace.
  await settings.update(
    'savedQueries',
    queries,
    settings.inspect('savedQueries')?.workspaceValue === undefined,
  );
}
