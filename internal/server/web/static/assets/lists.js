// Lists that grow, and parts that open. Both are as they were after going back.

import { fill, h } from "./dom.js";
import { opened } from "./place.js";
import { button, problem } from "./ui.js";

/**
 * Shows the first page of a list, with a button that adds the next.
 * @template T
 * @param {(cursor?: string) => Promise<Paged<T>>} load
 * @param {(items: T[]) => Child | Promise<Child>} draw is given all the items so far
 * @param {Child} nothing is shown for an empty list
 * @param {{name?: string, upwards?: boolean}} [options] a name tells the lists of one page apart
 */
export async function paged(load, draw, nothing, { name = "list", upwards = false } = {}) {
  const kept = opened();
  /** @type {T[]} */
  const items = [];
  /** @type {string | undefined} */
  let next;
  let pages = 0;
  const loadNext = async () => {
    const page = await load(next);
    items.push(...page.items);
    next = page.next_cursor;
    pages++;
  };
  do await loadNext();
  while (next && pages < (kept.get(name) ?? 1));
  if (!items.length && !next) return nothing;

  const list = h("div", "", await draw(items));
  const trouble = h("div");
  const more = button(upwards ? "Show earlier" : "Show more", async () => {
    if (more.ariaBusy) return;
    more.ariaBusy = "true";
    try {
      await loadNext();
      kept.set(name, pages);
      const [drawn, below] = [await draw(items), document.body.scrollHeight - scrollY];
      fill(list, drawn);
      fill(trouble);
      if (upwards) scrollTo(0, document.body.scrollHeight - below);
    } catch (error) {
      fill(trouble, problem(error));
    }
    more.ariaBusy = null;
    more.hidden = !next;
  }, upwards ? "more earlier" : "more");
  more.hidden = !next;
  return upwards ? [more, trouble, list] : [list, trouble, more];
}

/**
 * Makes a button show and hide what it loads. It returns where that goes, once
 * it is loaded if it is open from the start.
 * @param {HTMLButtonElement} control
 * @param {string} name
 * @param {() => Promise<Child>} load
 * @param {boolean} [open] unless the user has closed it
 */
export async function disclosure(control, name, load, open = false) {
  const kept = opened();
  const panel = h("div", "panel");
  const reload = async () => {
    fill(panel, h("p", "muted working", "Reading…"));
    fill(panel, await load().catch((error) => problem(error, reload)));
  };
  /** @param {boolean} show */
  const toggle = async (show) => {
    control.ariaExpanded = String(show);
    panel.hidden = !show;
    if (show && !panel.firstChild) await reload();
  };
  control.addEventListener("click", () => {
    kept.set(name, Number(panel.hidden));
    toggle(panel.hidden);
  });
  await toggle(Boolean(kept.get(name) ?? open));
  return panel;
}

/**
 * Groups items by a key, in the order in which the keys first appear.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} key
 */
export const groups = (items, key) => [...Map.groupBy(items, key)];
