import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber, truncate } from '../../model/wording';
import { LinkedText } from './controls';

/** Even unfolded, a list grows by steps, so that no click draws thousands of rows. */
const STEP = 500;
/** A button in place of so few rows would save nothing. */
const SLACK = 2;
const FOLDED_TEXT_LENGTH = 900;

interface FoldProps<T> {
  items: readonly T[];
  limit?: number;
  children: (shown: readonly T[]) => ComponentChildren;
}

export function Fold<T>({ items, limit = 5, children }: FoldProps<T>): VNode {
  const [wanted, setWanted] = useState(limit);
  const shown = items.length <= wanted + SLACK ? items : items.slice(0, wanted);
  const hidden = items.length - shown.length;
  const more = hidden > STEP + SLACK ? `${STEP} more of ${formatNumber(hidden)}` : `${hidden} more`;
  return (
    <>
      {children(shown)}
      {items.length > limit + SLACK && (
        <button
          class="link more"
          aria-expanded={hidden === 0}
          onClick={() => setWanted(hidden > 0 ? wanted + STEP : limit)}
        >
          {hidden > 0 ? `Show ${more}` : 'Show less'}
        </button>
      )}
    </>
  );
}

interface FoldedListProps<T> {
  items: readonly T[];
  limit?: number;
  class?: string;
  children: (item: T) => ComponentChildren;
}

export function FoldedList<T>({ items, limit, class: kind = '', children }: FoldedListProps<T>): VNode {
  return (
    <Fold items={items} limit={limit}>
      {(shown) => (
        <ul class={`rows ${kind}`}>
          {shown.map((item, index) => (
            <li key={index}>{children(item)}</li>
          ))}
        </ul>
      )}
    </Fold>
  );
}

export function FoldedText({
  text,
  ownId,
  isCode,
}: {
  text: string;
  ownId?: string;
  isCode?: boolean;
}): VNode {
  const [isOpen, setOpen] = useState(false);
  const whole = text.trim();
  const shown = isOpen ? whole : truncate(whole, FOLDED_TEXT_LENGTH);
  return (
    <>
      {isCode ? (
        <pre>{shown}</pre>
      ) : (
        <p class="prose">
          <LinkedText text={shown} ownId={ownId} />
        </p>
      )}
      {whole.length > FOLDED_TEXT_LENGTH && (
        <button class="link more" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Show less' : 'Show more'}
        </button>
      )}
    </>
  );
}
