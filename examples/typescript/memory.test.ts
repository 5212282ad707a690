// Runs against the server at RECOLLECT_URL. scripts/clients.sh starts one.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { api, ok, type Schemas } from "./memory.js";

const params = { path: { space: "typescript-test" } };

await test("the example runs", () => {
  const printed = execFileSync(process.execPath, ["dist/main.js"], { encoding: "utf8" });
  assert.match(printed, /^Recalled, for 2025-03-09: I adopted a dog/);
  assert.match(printed, /For the prompt:\n[^]*His name is Pico[^]*\nUSER: I adopted.*\nASSISTANT: Congratulations!\nForgot 2 messages.\n$/);
});

await test("what the server refuses does not compile", async () => {
  // @ts-expect-error there is no such mode
  await assert.rejects(ok(api.POST("/v1/spaces/{space}/recall", { params, body: { question: "a", mode: "slow" } })), /mode/);
  // @ts-expect-error a question is required
  await assert.rejects(ok(api.POST("/v1/spaces/{space}/recall", { params, body: {} })), /question/);
  // @ts-expect-error there is no such kind
  await assert.rejects(ok(api.GET("/v1/spaces/{space}/contents", { params: { ...params, query: { kind: "poem" } } })), /kind/);
});

await test("an error is a typed problem", async () => {
  const { error } = await api.POST("/v1/spaces/{space}/recall", { params, body: { question: "a", limit: 201 } });
  const problem: Schemas["Problem"] | undefined = error;
  assert.equal(problem?.errors?.[0]?.location, "limit");
});

await test("a message may have parts, metadata and null", async () => {
  const message = { content: [{ type: "text", text: "Hello." }], metadata: { floor: 3 }, speaker: null };
  const { stored } = await ok(api.POST("/v1/spaces/{space}/messages", { params, body: { messages: [message] } }));
  assert.equal(stored, 1);
});
