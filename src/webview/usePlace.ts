import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Page, Route } from './messages';
import { savePanelState, savedView } from './host';

export function pageKey({ page, id }: Route): string {
  return `${page} ${id}`;
}

/** Saves the panel for a reload, and keeps the scroll position and the keyboard focus sensible across pages. */
export function usePlace({ saved, sections }: Page): void {
  const key = pageKey(saved.trail.current);
  const wantedTop = useRef<number | undefined>(undefined);

  useLayoutEffect(() => {
    const { place } = savedView();
    const top = place?.page === key ? place.top : 0;
    wantedTop.current = top;
    savePanelState({ ...saved, place: { page: key, top } });
    // The link that led here is gone, and its focus with it.
    if (document.hasFocus() && document.activeElement === document.body) {
      document.querySelector('main')?.focus({ preventScroll: true });
    }
    const onScrollEnd = (): void => savePanelState({ place: { page: key, top: window.scrollY } });
    const onWheel = (): void => (wantedTop.current = undefined);
    window.addEventListener('scrollend', onScrollEnd);
    window.addEventListener('wheel', onWheel, { passive: true });
    return () => {
      window.removeEventListener('scrollend', onScrollEnd);
      window.removeEventListener('wheel', onWheel);
    };
  }, [key, saved]);

  // A page grows as its sections arrive, so the position may be out of reach at first.
  useLayoutEffect(() => {
    const top = wantedTop.current;
    if (top !== undefined) {
      window.scrollTo({ top });
      if (window.scrollY >= Math.floor(top) || !Object.values(sections).some((each) => each.isLoading)) {
        wantedTop.current = undefined;
      }
    }
  }, [key, saved, sections]);
}
