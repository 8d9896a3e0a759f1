import type { VNode } from 'preact';
import { isCveId } from '../model/ids';
import type { Page } from './messages';
import { send } from './host';
import { CopyButton, IconButton } from './parts/controls';

const TABS = [
  { page: 'detail', title: 'Details' },
  { page: 'history', title: 'History' },
] as const;

export function Toolbar({ page: { saved, context, sections } }: { page: Page }): VNode {
  const { back, current, forward } = saved.trail;
  const isFinding = current.page === 'finding';
  const isCve = !isFinding && isCveId(current.id);
  const copiedId = isFinding ? (sections.finding?.value?.advisoryId ?? current.id) : current.id;
  return (
    <nav class="toolbar" aria-label="Panel">
      <div class="toolbar-row">
        <IconButton icon="arrow-left" label="Back" disabled={back.length === 0} message={{ type: 'back' }} />
        <IconButton
          icon="arrow-right"
          label="Forward"
          disabled={forward.length === 0}
          message={{ type: 'forward' }}
        />
        <div class="tabs">
          {isCve &&
            TABS.map(({ page, title }) => (
              <button
                key={page}
                class="tab"
                aria-current={page === current.page ? 'page' : undefined}
                onClick={() => send({ type: 'open', route: { ...current, page } })}
              >
                {title}
              </button>
            ))}
        </div>
        {isCve && (
          <IconButton
            icon={context.isWatched ? 'eye-closed' : 'eye'}
            label={context.isWatched ? 'Stop Watching' : 'Watch'}
            message={{ type: context.isWatched ? 'unwatch' : 'watch' }}
            showsLabel
          />
        )}
        <CopyButton label="Copy ID" text={copiedId} />
        <IconButton icon="split-horizontal" label="Open to the Side" message={{ type: 'openToSide' }} />
      </div>
      {Object.values(sections).some((section) => section.isLoading) && (
        <div class="progress" role="progressbar" aria-label="Loading" />
      )}
    </nav>
  );
}
