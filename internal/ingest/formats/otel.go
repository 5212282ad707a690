package formats

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func isOTel(o object) bool {
	span := objectOf(o.list("spans").Get("0"))
	return o.list("resourcespans").Exists() || objectOf(o.list("batches").Get("0")).has("resource", "scopespans", "instrumentationlibraryspans") ||
		isSpan(o) || isSpan(span)
}

func isSpan(o object) bool {
	return o.has("attributes", "tags") && (o.has("spanid") || o.child("context").has("spanid"))
}

// readOTel reads OpenTelemetry spans, as OTLP, Tempo, Jaeger or an SDK writes them.
func readOTel(f *file, e entry, o object) error {
	spans := objectsOf(o.list("spans"))
	if isSpan(o) {
		spans = []object{o}
	}
	for _, resource := range objectsOf(o.list("resourcespans", "batches")) {
		for _, scope := range objectsOf(resource.list("scopespans", "instrumentationlibraryspans")) {
			spans = append(spans, objectsOf(scope.list("spans"))...)
		}
	}
	all, standard := make([]attributes, len(spans)), false
	for i, span := range spans {
		all[i] = attributesOf(span)
		standard = standard || all[i]["gen_ai.prompt.0.role"].Exists() || all[i]["gen_ai.input.messages"].Exists()
	}
	for i, span := range spans {
		a := all[i]
		if standard { // Google's agent kit records the same calls again, in other words
			delete(a, "gcp.vertex.agent.llm_request")
			delete(a, "gcp.vertex.agent.llm_response")
		}
		e.Drafts = nil
		if a["gen_ai.operation.name"].Str != "execute_tool" {
			if e.Drafts = a.messages(); e.Drafts == nil {
				e.Drafts = eventMessages(span)
			}
		}
		e.Conversation = cmp.Or(a["gen_ai.conversation.id"].String(), a["session.id"].String())
		start, end := span.str("starttimeunixnano", "starttime"), span.str("endtimeunixnano", "endtime")
		if micros := span.get("duration"); end == "" && micros.Exists() {
			end = strconv.FormatInt(span.get("starttime").Int()+micros.Int(), 10)
		}
		f.addCall(e, cmp.Or(span.str("traceid"), span.child("context").str("traceid")), start, end)
	}
	return nil
}

// eventMessages reads a span that keeps its messages in its events.
func eventMessages(span object) (drafts []draft) {
	for _, event := range objectsOf(span.list("events")) {
		a, name := attributesOf(event), event.str("name")
		if role, ok := Role(strings.TrimSuffix(strings.TrimPrefix(name, "gen_ai."), ".message")); ok && strings.HasPrefix(name, "gen_ai.") {
			drafts = append(drafts, callMessages(a["content"], role)...)
		} else if name == "gen_ai.choice" {
			drafts = append(drafts, callMessages(a["message"], RoleAssistant)...)
		} else {
			drafts = append(drafts, a.messages()...)
		}
	}
	return drafts
}

type attributes map[string]gjson.Result

func attributesOf(span object) attributes {
	a := attributes{}
	span.get("attributes", "tags").ForEach(func(key, v gjson.Result) bool {
		if key.Type != gjson.String { // a list of keys with typed values
			key, v = v.Get("key"), v.Get("value")
			if text := objectOf(v).get("stringvalue", "intvalue"); text.Exists() {
				v = text
			}
		}
		a[key.Str] = v
		return true
	})
	return a
}

// messages reads a span's input and output under the present GenAI conventions,
// the earlier ones, OpenInference's, or those of Google's agent kit.
func (a attributes) messages() []draft {
	drafts := callMessages(a["gen_ai.system_instructions"], RoleSystem)
	drafts = append(drafts, a.side(RoleUser, []string{"gen_ai.prompt.%d.", "llm.input_messages.%d.message."},
		"gen_ai.input.messages", "gen_ai.prompt", "gcp.vertex.agent.llm_request")...)
	return append(drafts, a.side(RoleAssistant, []string{"gen_ai.completion.%d.", "llm.output_messages.%d.message."},
		"gen_ai.output.messages", "gen_ai.completion", "gen_ai.output", "gcp.vertex.agent.llm_response")...)
}

// side reads messages that have an attribute for each field, or else all one attribute.
func (a attributes) side(role string, numbered []string, whole ...string) (drafts []draft) {
	for _, pattern := range numbered {
		for i := 0; ; i++ {
			prefix := fmt.Sprintf(pattern, i)
			if !a[prefix+"role"].Exists() && !a[prefix+"content"].Exists() {
				break
			}
			named, _ := Role(a[prefix+"role"].Str)
			text := cmp.Or(a[prefix+"content"].String(), a[prefix+"contents.0.message_content.text"].String())
			drafts = append(drafts, draft{Role: cmp.Or(named, role), Text: text})
		}
	}
	for _, key := range whole {
		if drafts == nil && a[key].Str != "{}" {
			drafts = callMessages(a[key], role)
		}
	}
	return drafts
}
