// Stores a conversation, recalls from it, prepares a turn, and forgets it again.

import { randomUUID } from "node:crypto";
import { all, api, ok } from "./memory.js";

const space = "typescript-example";
const conversation = randomUUID();

await ok(api.POST("/v1/spaces/{space}/messages", {
  params: { path: { space }, header: { "Idempotency-Key": randomUUID() } },
  body: {
    conversation,
    messages: [
      { speaker: "Ada", time: "2025-03-10T09:00:00+01:00", content: "I adopted a dog yesterday. His name is Pico." },
      { role: "assistant", time: "2025-03-10T09:00:05+01:00", content: "Congratulations!" },
    ],
  },
}));

const { evidence } = await ok(api.POST("/v1/spaces/{space}/recall", {
  params: { path: { space } },
  body: { question: "When did Ada get her dog?", mode: "fast", limit: 1 },
}));
for (const { happened, text } of evidence) console.log(`Recalled, for ${happened?.from ?? "no known day"}: ${text}`);

// An agent calls this before each reply, and puts the block in its system prompt.
const { context } = await ok(api.POST("/v1/spaces/{space}/context", { params: { path: { space } }, body: { message: "Where can I walk my dog Pico?" } }));
console.log(`For the prompt:\n${context}`);

const messages = all((cursor) => ok(api.GET("/v1/spaces/{space}/conversations/{conversation}/messages", {
  params: { path: { space, conversation }, query: { cursor, limit: 1 } },
})));
for await (const { role, content } of messages) console.log(`${role.toUpperCase()}: ${content}`);

const gone = await ok(api.DELETE("/v1/spaces/{space}/conversations/{conversation}", { params: { path: { space, conversation } } }));
console.log(`Forgot ${gone.messages} messages.`);
