// Remembers, for each entry of the browser's history, how far its page was
// scrolled and what had been opened on it. Going back loads all of that afresh,
// so it never shows what has been forgotten meanwhile.

/** @typedef {{scroll?: number, opened: Map<string, number>}} Place */

/** @type {Map<unknown, Place>} by the state of the entry */
const places = new Map();
/** @type {Place} */
let place = { opened: new Map() };

/** Returns the place of the current entry, which has a scroll if it was seen before. */
export function enterPlace() {
  if (history.state === null) history.replaceState(Math.random(), "");
  place = places.get(history.state) ?? { opened: new Map() };
  places.set(history.state, place);
  return place;
}

export function leavePlace() {
  place.scroll = scrollY;
}

/** Returns how far each list, tag or text of this page has been opened, by name. */
export const opened = () => place.opened;
