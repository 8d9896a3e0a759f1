import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { activateExtension } from '../support/host';

describe('activation', () => {
  it('activates in a multi-root workspace', async () => {
    const extension = await activateExtension();

    assert.equal(extension.isActive, true);
    assert.equal(vscode.workspace.workspaceFolders.length, 2);
  });
});
