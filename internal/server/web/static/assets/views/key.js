// Asks for the key that the server wants.

import { h } from "../dom.js";
import { hasKey, keepKey } from "../http.js";
import { go } from "../route.js";
import { field, form, problem, submitButton } from "../ui.js";

export function key() {
  const refused = hasKey();
  keepKey("");
  const input = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*", "data-start": true });
  const submit = () => {
    keepKey(input.value.trim());
    go();
  };
  return form("card stack gate", submit,
    h("h1", "", "This server needs a key"),
    h("p", "muted", "Its operator makes one with ", h("code", "whole", "recollect keys create"), ". It is kept in this tab until you close it."),
    refused && problem("The server did not accept that key. It may be mistyped or revoked."),
    field("Key", input),
    submitButton("Continue"));
}
