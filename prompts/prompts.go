// Package prompts embeds all that Recollect says to a model. A prompt is three
// files that share a name:
//
//   - name.system.txt, which never changes, so that providers can cache it;
//   - name.user.txt, a text/template for the rest;
//   - name.schema.json, the shape of the reply.
//
// A prompt asks for what was found, never for the model's reasoning, which some
// providers refuse to give.
package prompts

import "embed"

// Files holds the prompts. They may change in any release.
//
//go:embed *.txt *.json
var Files embed.FS
