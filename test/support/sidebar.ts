import type { Workbench } from './workbench';

/** One view of the side bar, by its title. */
export function sidebarView({ page }: Workbench, title: string) {
  const pane = page.locator('.part.sidebar .pane', { has: page.locator('.pane-header', { hasText: title }) });
  const header = pane.locator('.pane-header');
  const rows = (hasText?: string | RegExp) => pane.getByRole('treeitem').filter({ hasText });
  const row = (hasText: string | RegExp) => rows(hasText).first();
  return {
    header,
    rows,
    row,
    says: (text: string | RegExp) => pane.filter({ hasText: text }).waitFor(),
    labels: () => rows().locator('.label-name').allTextContents(),
    expand: (text: string | RegExp) => row(text).locator('.monaco-tl-twistie').click(),
    async pressOnRow(text: string | RegExp, name: string) {
      await row(text).hover();
      await row(text).getByRole('button', { name }).click();
    },
  };
}
