import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import { deleteCopy } from '../../cve/copy/remove';
import { serviceNamespace } from '../../cve/lookUp/serviceRecords';
import type { CveData } from '../cveData';
import type { Account } from './account';

export async function signOut(account: Account, cveData: CveData): Promise<void> {
  const { url } = account;
  if (!url) {
    void vscode.window.showInformationMessage('CVE Lens is not signed in to a service.');
    return;
  }
  try {
    // First, so that no running request stores its answer afterwards.
    await account.signOut(url);
  } finally {
    const engine = await cveData.engine();
    engine.cache.forget(serviceNamespace(url));
    await deleteCopy(engine, { onlyFrom: url });
  }
  void vscode.window.showInformationMessage(
    plainLabel(
      account.fixed === 'credentials'
        ? `The data from ${url} is removed. To sign out, start the editor without CVE_LENS_URL.`
        : `Signed out of ${url}. Its credentials and data are removed.`,
    ),
  );
}
