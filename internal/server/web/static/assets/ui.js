// Parts that all views share.

import { fill, h, part } from "./dom.js";
import { clip } from "./format.js";
import { Refusal } from "./http.js";
import { href } from "./route.js";

/**
 * @param {Child} title
 * @param {Child} [lead]
 * @param {...Child} actions
 */
export function heading(title, lead, ...actions) {
  return h("header", "heading", h("div", "", h("h1", { dir: "auto" }, title), lead && h("p", "muted", lead)), actions.some(Boolean) && h("div", "row", actions));
}

/**
 * @param {string} address
 * @param {string} name
 */
export const back = (address, name) => h("a", { class: "back", href: address }, `← ${name}`);

/**
 * @param {string} title
 * @param {...Child} advice
 */
export const empty = (title, ...advice) => h("div", "empty", h("h2", "", title), h("p", "", advice));

/**
 * @param {string} space
 * @param {string} [words]
 * @param {Params} [params]
 */
export const importLink = (space, words = "Import a history", params = {}) => h("a", { href: href(space, "import", params) }, words);

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {string} [style]
 */
export const button = (label, click, style) => h("button", { type: "button", class: style, click }, label);

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", "field", h("span", "", label), control);

/**
 * @param {Record<string, string>} labels by value
 * @param {string | null} [chosen]
 */
export function select(labels, chosen) {
  return h("select", "", Object.entries(labels).map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/**
 * Makes a form that is handled in the page.
 * @param {string} style
 * @param {() => unknown} handle
 * @param {...Child} children
 */
export function form(style, handle, ...children) {
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    handle();
  };
  return h("form", { class: style, submit }, children);
}

/** @param {string} label */
export const submitButton = (label) => h("button", "primary", label);

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function problem(error, retry) {
  const text = error instanceof Error ? error.message : String(error);
  const hopeless = error instanceof Refusal && error.final;
  return h("div", { class: "notice bad", role: "alert" }, h("p", "", text), retry && !hopeless && button("Try again", retry));
}

/** @param {Record<string, Child>} figures by name */
export function stats(figures) {
  return h("dl", "stats", Object.entries(figures).map(([name, value]) => h("div", "", h("dt", "", name), h("dd", "", value))));
}

/**
 * Shows stored text, and folds it if it is long.
 * @param {string} text
 * @param {number} [length]
 */
export function prose(text, length = 600) {
  const element = h("p", { class: "prose", dir: "auto", tabindex: -1 }, text);
  if (text.length <= length * 1.2) return element;
  return fill(element, clip(text, length), " ", button("Show all", () => fill(element, text).focus(), "link"));
}

/**
 * Shows the first page of a list, with a button that adds the next.
 * @template T
 * @param {(cursor?: string) => Promise<Paged<T>>} load
 * @param {(items: T[]) => Child} draw is given all the items so far
 * @param {Child} nothing is shown for an empty list
 */
export async function paged(load, draw, nothing) {
  let { items, next_cursor: next } = await load();
  if (!items.length && !next) return nothing;
  const list = h("div", "", draw(items));
  const trouble = h("div");
  const more = button("Show more", async () => {
    if (more.ariaBusy) return;
    more.ariaBusy = "true";
    try {
      const page = await load(next);
      items = items.concat(page.items);
      next = page.next_cursor;
      fill(list, draw(items));
      fill(trouble);
    } catch (error) {
      fill(trouble, problem(error));
    }
    more.ariaBusy = null;
    more.hidden = !next;
  }, "more");
  more.hidden = !next;
  return [list, trouble, more];
}

/**
 * Groups items by a key, in the order in which the keys first appear.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} key
 */
export function groups(items, key) {
  /** @type {Map<string, T[]>} */
  const found = new Map();
  for (const item of items) {
    const group = found.get(key(item));
    if (group) group.push(item);
    else found.set(key(item), [item]);
  }
  return [...found];
}

let toastTimer = 0;

/** @param {string} text says what has just been done */
export function toast(text) {
  fill(part("toast"), h("p", "", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(part("toast")), 5000);
}
