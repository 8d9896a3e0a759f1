import type { Route, Navigation } from '../../webview/messages';

const MAX_STEPS_BACK = 50;

export function navigationAt(route: Route): Navigation {
  return { back: [], current: route, forward: [] };
}

/** Gives the same history if the page is open already. */
export function goTo(trail: Navigation, route: Route): Navigation {
  const { back, current } = trail;
  return current.page === route.page && [current.id, current.via].includes(route.id)
    ? trail
    : { back: [current, ...back].slice(0, MAX_STEPS_BACK), current: route, forward: [] };
}

export function goBack(trail: Navigation): Navigation {
  const [current, ...back] = trail.back;
  return current ? { back, current, forward: [trail.current, ...trail.forward] } : trail;
}

export function goForward(trail: Navigation): Navigation {
  const [current, ...forward] = trail.forward;
  return current ? { back: [trail.current, ...trail.back], current, forward } : trail;
}
