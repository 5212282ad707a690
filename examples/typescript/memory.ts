// A typed client for every route. recollect.d.ts comes from `npm run types`.

import createClient from "openapi-fetch";
import type { components, paths } from "./recollect.js";

export type Schemas = components["schemas"];

const { RECOLLECT_URL, RECOLLECT_KEY } = process.env;

export const api = createClient<paths>({
  baseUrl: RECOLLECT_URL ?? "http://127.0.0.1:8420",
  headers: RECOLLECT_KEY ? { Authorization: `Bearer ${RECOLLECT_KEY}` } : {},
});

/** Returns the reply to a request, or throws with the server's problem as the cause. */
export async function ok<T>(request: Promise<{ data?: T; error?: Schemas["Problem"]; response: Response }>): Promise<T> {
  const { data, error, response } = await request;
  if (!response.ok) throw new Error(error?.detail ?? `HTTP ${response.status}`, { cause: error });
  return data as T;
}

/** Yields the items of every page of a list. */
export async function* all<T>(page: (cursor?: string) => Promise<{ items: T[]; next_cursor?: string }>): AsyncGenerator<T> {
  let cursor: string | undefined;
  do {
    const { items, next_cursor } = await page(cursor);
    yield* items;
    cursor = next_cursor;
  } while (cursor);
}
