import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Page, ToWebview } from './messages';
import { CvePage } from './cvePage';
import { FindingPage } from './findingPage';
import { send } from './host';
import { Icon } from './parts/controls';
import { Toolbar } from './toolbar';
import { pageKey, usePlace } from './usePlace';

function applied(page: Page | undefined, message: ToWebview): Page | undefined {
  switch (message.type) {
    case 'page':
      return message.page;
    case 'context':
      return page && { ...page, context: message.context };
    case 'sections':
      return page && { ...page, sections: { ...page.sections, ...message.sections } };
  }
}

export function App(): VNode | null {
  const [page, setPage] = useState<Page>();
  useLayoutEffect(() => {
    const receive = ({ data }: MessageEvent<ToWebview>): void => setPage((shown) => applied(shown, data));
    window.addEventListener('message', receive);
    send({ type: 'ready' });
    return () => window.removeEventListener('message', receive);
  }, []);
  return page ? <Panel page={page} /> : null;
}

function Panel({ page }: { page: Page }): VNode {
  const route = page.saved.trail.current;
  usePlace(page);
  return (
    <>
      <Toolbar page={page} />
      <main key={pageKey(route)} tabIndex={-1}>
        {page.context.isSample && (
          <p class="sample">
            <Icon name="beaker" /> Sample data. Assets, findings, hashes and indicators are made up.
          </p>
        )}
        {route.page === 'finding' ? <FindingPage page={page} /> : <CvePage page={page} />}
      </main>
    </>
  );
}
