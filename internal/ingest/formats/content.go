package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

var errContent = errors.New("content must be a string, null or an array of parts")

// Turn is one message of an OpenAI or Anthropic message list.
type Turn struct {
	Role, Name, Text string
	Calls            []ToolCall
	CallID           string // on a tool's turn, the call that it answers; ids can repeat
}

// ToolCall is an assistant's request to run a tool.
type ToolCall struct {
	ID, Name  string
	Arguments string // as written, usually a JSON object
}

// Turns reads a JSON array of OpenAI or Anthropic messages. Each of Anthropic's
// tool_result blocks becomes a turn of its own with RoleTool, as in OpenAI's
// layout. Turns with no text are kept.
func Turns(raw json.RawMessage) ([]Turn, error) {
	v, err := parseJSON(raw)
	if err != nil {
		return nil, err
	}
	if !v.IsArray() {
		return nil, errors.New("messages must be an array")
	}
	var all []Turn
	for i, item := range v.Array() {
		turns, err := turnsOf(messageOf(item))
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		all = append(all, turns...)
	}
	return all, nil
}

func parseJSON(raw []byte) (gjson.Result, error) {
	if !json.Valid(raw) {
		return gjson.Result{}, errors.New("not valid JSON")
	}
	return gjson.Parse(strings.ToValidUTF8(string(raw), "\uFFFD")), nil
}

// turnsOf reads one message. Its own turn is the last, after any tool results that it carries.
func turnsOf(o object) ([]Turn, error) {
	var t Turn
	t.Role, t.Name = whoSpeaks(o)
	t.CallID = o.str("toolcallid", "callid")
	for _, call := range o.list("toolcalls").Array() {
		t.Calls = append(t.Calls, callOf(objectOf(call)))
	}
	if call := o.child("functioncall"); call != nil {
		t.Calls = append(t.Calls, callOf(call))
	}
	switch kind := keyword(o.str("type")); { // items of OpenAI's Responses API
	case kind == "functioncall":
		return []Turn{{Role: RoleAssistant, Calls: []ToolCall{callOf(o)}}}, nil
	case strings.HasSuffix(kind, "calloutput"):
		t.Role, t.Text = RoleTool, resultText(o.get("output"))
		return []Turn{t}, nil
	case isModelWork(o):
		return []Turn{{Role: RoleAssistant}}, nil
	case t.Role == RoleUser && t.Name == "" && !o.has(roleKeys...) && machineType.MatchString(kind):
		return nil, fmt.Errorf("the type %.40q does not say who spoke: add a role", o.str("type"))
	}
	if !o.has(textKeys...) && !o.has("toolcalls", "functioncall", "refusal") && t.Role != RoleAssistant {
		return nil, errors.New(`the message has no "content"`)
	}
	content := o.first(textKeys, func(v gjson.Result) bool {
		return v.Type != gjson.Null && (v.Type != gjson.String || v.Str != "") && v.Raw != "[]"
	})
	if !content.Exists() {
		content = o.get("refusal")
	}
	if t.Role == RoleTool && content.Type == gjson.JSON && !holdsParts(content) {
		t.Text = content.Raw // a tool's result, logged as data
		return []Turn{t}, nil
	}
	return splitContent(t, content)
}

// isModelWork fits an item of the Responses API that says nothing to the user.
func isModelWork(o object) bool {
	kind := o.str("type")
	return kind == "reasoning" || !o.has(textKeys...) &&
		(strings.HasSuffix(keyword(kind), "call") || strings.HasPrefix(kind, "mcp_") || kind == "item_reference" || kind == "compaction")
}

func holdsParts(v gjson.Result) bool {
	if v.IsArray() {
		v = v.Get("0")
	}
	part := objectOf(v)
	kind := keyword(part.str("type"))
	return v.Type == gjson.String || part.has("text", "functionresponse") || strings.Contains(kind, "image") ||
		kind == "text" || kind == "toolresult" || kind == "toolcallresponse"
}

// resultText returns a tool's result, which is text, parts or data.
func resultText(v gjson.Result) string {
	if v.Type == gjson.JSON && !holdsParts(v) && v.Raw != "[]" {
		return v.Raw
	}
	return partsText(v)
}

// splitContent fills t from content, and puts the tool results in it before t.
func splitContent(t Turn, content gjson.Result) ([]Turn, error) {
	if content.Type != gjson.JSON {
		if t.Text = content.Str; content.Type != gjson.String && content.Type != gjson.Null {
			t.Text = content.Raw
		}
		return []Turn{t}, nil
	}
	if o := objectOf(content); o != nil && !o.has("text", "type") {
		if content = o.list("parts"); !content.Exists() {
			return nil, errContent
		}
	}
	var turns []Turn
	var texts []string
	for _, part := range content.Array() {
		if part.Type != gjson.String && part.Type != gjson.Null && !part.IsObject() {
			return nil, errContent
		}
		block := objectOf(part)
		switch kind := keyword(block.str("type")); {
		case kind == "tooluse":
			t.Calls = append(t.Calls, callOf(block))
		case kind == "toolresult" && block.has("content"):
			turns = append(turns, Turn{Role: RoleTool, CallID: block.str("tooluseid"), Text: partsText(block.get("content"))})
		case kind == "toolresult", kind == "toolcallresponse", block.child("functionresponse") != nil:
			result := append(block, block.child("functionresponse")...)
			turns = append(turns, Turn{Role: RoleTool, CallID: block.str("tooluseid"), Text: resultText(result.get("response", "result", "output"))})
		default:
			if text := partText(part, block); text != "" {
				texts = append(texts, text)
			}
		}
	}
	t.Text = strings.Join(texts, "\n")
	if len(turns) > 0 && t.Text == "" && len(t.Calls) == 0 {
		return turns, nil
	}
	return append(turns, t), nil
}

// partsText joins the text parts of v, which may also be a single part.
func partsText(v gjson.Result) string {
	var texts []string
	for _, part := range v.Array() {
		if text := partText(part, objectOf(part)); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func partText(part gjson.Result, block object) string {
	if block == nil {
		return part.Str
	}
	switch keyword(block.str("type")) {
	case "", "text", "inputtext", "outputtext", "refusal":
		if !block.get("thought").Bool() {
			text := block.get("text", "refusal", "content")
			return cmp.Or(text.Str, objectOf(text).get("value").Str)
		}
	}
	return ""
}

func callOf(o object) ToolCall {
	id := o.str("callid", "id")
	if function := o.child("function"); function != nil {
		o = function
	}
	return ToolCall{ID: id, Name: o.str("name"), Arguments: o.get("arguments", "input", "args").String()}
}
