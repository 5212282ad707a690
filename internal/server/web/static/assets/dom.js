// Builds the page's nodes. A string becomes a text node, and never markup.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Props */

/**
 * Makes an element. A function among the props listens to the event of its name.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Props | string} [props] a string is the class
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, props = "", ...children) {
  return fill(assign(document.createElement(tag), props), children);
}

/**
 * Makes an SVG element, as h does.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Props | string} [props]
 * @param {...Child} children
 */
export function svg(tag, props = "", ...children) {
  return fill(assign(document.createElementNS("http://www.w3.org/2000/svg", tag), props), children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [document.createTextNode(String(child))] : [];
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Props | string} props
 */
function assign(element, props) {
  for (const [name, value] of Object.entries(typeof props === "string" ? { class: props || null } : props)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  return element;
}

/** @param {string} id of an element in index.html */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
