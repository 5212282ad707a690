// Parts that all views share.

import { mayWrite } from "./api.js";
import { h, part } from "./dom.js";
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
 * Says that a view is empty, and how to fill it if this key may.
 * @param {string} title
 * @param {string} space
 * @param {...Child} advice
 */
export const unfilled = (title, space, ...advice) => empty(title, mayWrite(space) && advice);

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
 * @param {Child} news of what has just been done
 * @param {boolean} [stays] until it is dismissed
 */
export function toast(news, stays = false) {
  const dismiss = () => element.remove();
  /** @type {HTMLElement} */
  const element = h("div", { click: dismiss }, h("div", "", news), stays && button("Dismiss", dismiss, "link"));
  part("toast").append(element);
  if (!stays) setTimeout(dismiss, 5000);
}
