// Addresses within the page: #/SPACE/VIEW?PARAMS, and #/ for the list of spaces.

/**
 * Returns "?a=b" for the params that have a value, or "". A list repeats its name.
 * @param {Params} params
 */
export function query(params) {
  const set = Object.entries(params).flatMap(([name, values]) => [values].flat().filter(Boolean).map((value) => [name, String(value)]));
  return set.length ? `?${new URLSearchParams(set)}` : "";
}

/**
 * @param {string} space
 * @param {string} view
 * @param {Params} [params]
 */
export function href(space, view, params = {}) {
  return `#/${encodeURIComponent(space)}/${view}${query(params)}`;
}

/** Reads the current address. */
export function current() {
  const [, path, search] = /^#?\/?([^?]*)(.*)$/.exec(location.hash) ?? ["", "", ""];
  const [space, view] = path.split("/");
  return { space: decode(space), view: view || "outline", params: new URLSearchParams(search) };
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // the server says what is wrong with such a name
  }
}

/**
 * Shows an address, afresh if it is the current one.
 * @param {string} [address]
 */
export function go(address = location.hash) {
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
