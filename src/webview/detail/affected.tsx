import type { VNode } from 'preact';
import type { AffectedPlace } from '../../core/messages';
import { joinParts } from '../../core/wording';
import { PageLink } from '../parts/controls';
import { FoldedList } from '../parts/fold';
import { Part } from '../parts/section';
import { versionsText } from '../parts/values';

/** Left out when empty: the list may not be loaded, so "none" could be wrong. */
export function Affected({ places = [] }: { places?: readonly AffectedPlace[] }): VNode | null {
  return places.length === 0 ? null : (
    <Part title="Your findings" total={places.length}>
      <FoldedList items={places}>
        {({ findingId, title, place, fixedVersions, isSuppressed }) => (
          <>
            <PageLink route={{ page: 'finding', id: findingId }}>{title}</PageLink>
            {fixedVersions.length > 0 && (
              <span class="after">fixed in {versionsText(fixedVersions)}</span>
            )}{' '}
            <span class="after muted">{joinParts(place, isSuppressed && 'suppressed')}</span>
          </>
        )}
      </FoldedList>
    </Part>
  );
}
