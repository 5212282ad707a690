package llm_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm"
)

func setProviderVariables(t *testing.T, value string) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_ORGANIZATION"} {
		t.Setenv(name, value)
	}
}

func TestWhatEachProviderIsSent(t *testing.T) {
	setProviderVariables(t, "from-env")
	const messages = `"messages":[{"role":"system","content":"Take notes."},{"role":"user","content":"Ada: I keep bees on the roof."}]`
	plain := strings.Replace(strings.Replace(schema, `"maxItems":3,`, "", 1), `false}}}`, `false},"description":"(maxItems 3)"}}`, 1)
	format := `"response_format":{"type":"json_schema","json_schema":{"name":"notes","strict":true,"schema":%s}}`
	for provider, want := range map[string]struct{ url, schema, body string }{
		"openai": {"/chat/completions", schema, messages + `,"max_tokens":200,` + format},
		"gemini": {"/chat/completions", plain, messages + `,"max_tokens":16584,` + format},
		"anthropic": {"/v1/messages", plain, `"max_tokens":200,"output_config":{"format":{"type":"json_schema","schema":%s}},
			"system":[{"type":"text","text":"Take notes.","cache_control":{"type":"ephemeral"}}],
			"messages":[{"role":"user","content":[{"type":"text","text":"Ada: I keep bees on the roof."}]}]`},
		"ollama": {"/api/chat", schema, `"format":%s,"stream":false,"truncate":false,"shift":false,
			"options":{"num_ctx":16384,"num_predict":200},` + strings.Replace(messages, `"Take notes."`,
			quote("Take notes.\n\nReply with one JSON object, and nothing else, that fills in this JSON schema:\n"+schema), 1)},
	} {
		t.Run(provider, func(t *testing.T) {
			s := play(t, llm.Config{Provider: provider}, success[provider])
			assert.Equal(t, llm.Usage{Calls: 1, InputTokens: 40, OutputTokens: 10}, mustCall(t, s))
			got := s.sent()[0]
			assert.Equal(t, want.url, got.url)
			assert.JSONEq(t, `{"model":"m",`+fmt.Sprintf(want.body, want.schema)+`}`, got.body)
			assert.Contains(t, got.body, want.schema, "property order")
			assert.NotRegexp(t, "from-env|Authorization|Api-Key|Organization", fmt.Sprint(got.header))
		})
	}
}

func TestUsualKeysGoToTheProvidersOwnURLOnly(t *testing.T) {
	setProviderVariables(t, "from-env")
	t.Setenv("OPENAI_BASE_URL", "http://elsewhere.invalid")
	t.Setenv("OLLAMA_HOST", "elsewhere.invalid")
	for _, c := range []struct{ provider, url, key, wantURL, wantKey string }{
		{"openai", "", "", "https://api.openai.com/v1/chat/completions", "Bearer from-env"},
		{"openai", "https://api.openai.com/v1/", "given\n", "https://api.openai.com/v1/chat/completions", "Bearer given"},
		{"openai", "http://api.openai.com/v1", "", "http://api.openai.com/v1/chat/completions", ""},
		{"openai", "https://api.openai.com.invalid/v1", "", "https://api.openai.com.invalid/v1/chat/completions", ""},
		{"openai", "https://a.invalid/d/chat/completions?api-version=1", "k", "https://a.invalid/d/chat/completions?api-version=1", "Bearer k"},
		{"anthropic", "", "", "https://api.anthropic.com/v1/messages", "from-env"},
		{"anthropic", "https://a.invalid/v1", "k", "https://a.invalid/v1/messages", "k"},
		{"gemini", "", "", "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", "Bearer from-env"},
		{"ollama", "", "", "http://127.0.0.1:11434/api/chat", ""},
		{"ollama", "https://a.invalid/v1", "k", "https://a.invalid/api/chat", "Bearer k"},
	} {
		var got seen
		mustCall(t, inMemory(t, llm.Config{Provider: c.provider, Model: "m", URL: c.url, Key: c.key}, func(r *http.Request) turn {
			got = see(t, r)
			return success[c.provider]
		}))
		assert.Equal(t, c.wantURL, got.url)
		assert.Equal(t, c.wantKey, got.header.Get("Authorization")+got.header.Get("X-Api-Key"), c.wantURL)
		assert.Equal(t, strings.Contains(got.url, "//api.openai.com/") && c.wantKey != "", got.fields["max_completion_tokens"] != nil, c.wantURL)
	}
}

func TestNothingIsSentWithoutANeededKey(t *testing.T) {
	setProviderVariables(t, "")
	used, err := call(t, inMemory(t, llm.Config{Model: "m"}, func(*http.Request) turn { return success["openai"] }))
	require.ErrorIs(t, err, llm.ErrDenied)
	assert.ErrorContains(t, err, "OPENAI_API_KEY")
	assert.Zero(t, used)
}

func TestBadSettings(t *testing.T) {
	for want, cfg := range map[string]llm.Config{
		"unknown model provider": {Provider: "other", Model: "m"},
		"RECOLLECT_LLM_MODEL":    {},
		"RECOLLECT_LLM_URL":      {Model: "m", URL: "user:secret@localhost:8080"},
		"control character":      {Model: "m", Key: "secret\nmore"},
		"Name: value":            {Model: "m", Headers: []string{"X-Key secret"}},
		"negative":               {Model: "m", Timeout: -1},
	} {
		_, err := llm.New(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestRefusedOptionsAreSwitchedOnceAndRemembered(t *testing.T) {
	noOld := refusal(400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	noGrammar, unexplained := refusal(500, "failed to parse grammar"), refusal(400, "Request contains an invalid argument.")
	noSchema := refusal(400, "'response_format' of type 'json_schema' is not supported with this model.")
	for name, c := range map[string]struct {
		provider   string
		refusals   []turn
		has, lacks string
	}{
		"max_tokens": {"openai", []turn{noOld}, `"max_completion_tokens":200`, `"max_tokens"`},
		"both caps": {"openai", []turn{noOld, {status: 422, body: `{"detail":[{"loc":["body","max_completion_tokens"],"msg":"Extra inputs"}]}`}},
			"json_schema", "_tokens"},
		"large cap":          {"gemini", []turn{refusal(400, "max_tokens is too large: 16584. This model supports at most 4096 completion tokens")}, `"max_tokens":4096`, "16584"},
		"maxItems":           {"openai", []turn{refusal(400, "Invalid schema: 'maxItems' is not permitted.")}, "json_schema", `"maxItems"`},
		"json_schema":        {"openai", []turn{noSchema}, `this JSON schema.*json_object`, "json_schema"},
		"json_object":        {"openai", []turn{noSchema, refusal(400, "response_format is unavailable")}, "this JSON schema", "response_format"},
		"long grammar":       {"openai", []turn{noGrammar}, "json_schema", `"maxItems"`},
		"no grammar":         {"openai", []turn{noGrammar, noGrammar}, "json_object", "json_schema"},
		"Gemini by a router": {"openai", []turn{unexplained}, "json_schema", `"maxItems"`},
		"Gemini":             {"gemini", []turn{unexplained}, "json_object", "json_schema"},
		"old Claude":         {"anthropic", []turn{refusal(400, "This model does not support output format.")}, "this JSON schema", "output_config"},
		"no caching":         {"anthropic", []turn{refusal(400, "system.0.cache_control: Extra inputs")}, "Take notes", "cache_control"},
		"old Ollama": {"ollama", []turn{{status: 400, body: `{"error":"json: cannot unmarshal object into Go struct field ChatRequest.format of type string"}`}},
			`"format":"json"`, `"format":\{`},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(t, llm.Config{Provider: c.provider}, append(c.refusals, success[c.provider])...)
			assert.Equal(t, len(c.refusals)+1, mustCall(t, s).Calls)
			assert.Equal(t, 1, mustCall(t, s).Calls)
			sent := s.sent()
			assert.Regexp(t, c.has, sent[len(sent)-1].body)
			assert.NotRegexp(t, c.lacks, sent[len(sent)-1].body)
		})
	}
}

func TestASwitchThatDidNotHelpIsForgotten(t *testing.T) {
	no := refusal(400, "bad response_format")
	s := play(t, llm.Config{}, no, no, no, success["openai"])
	_, err := call(t, s)
	require.ErrorIs(t, err, llm.ErrRefused)
	mustCall(t, s)
	assert.Equal(t, s.sent()[0].body, s.sent()[4].body)
}

func TestAServerThatIgnoresTheSchemaIsShownIt(t *testing.T) {
	s := play(t, llm.Config{}, chat("Ada keeps bees.", "stop"), success["openai"])
	assert.Equal(t, llm.Usage{Calls: 2, InputTokens: 80, OutputTokens: 20}, mustCall(t, s))
	mustCall(t, s)
	assert.NotContains(t, s.sent()[0].body, "this JSON schema")
	assert.Contains(t, s.sent()[2].body, "this JSON schema")
}

func TestThinkingModelsGetRoom(t *testing.T) {
	for name, c := range map[string]struct {
		provider string
		starved  turn
	}{
		"counted":  {"openai", ok(`{"choices":[{"message":{"content":"{"},"finish_reason":"length"}],"usage":{"completion_tokens_details":{"reasoning_tokens":199}}}`)},
		"in total": {"openai", ok(`{"choices":[{"message":{"content":"{"},"finish_reason":"length"}],"usage":{"prompt_tokens":9,"completion_tokens":1,"total_tokens":209}}`)},
		"a field":  {"openai", ok(`{"choices":[{"message":{"content":null,"reasoning_content":"hm"},"finish_reason":"length"}]}`)},
		"a part":   {"openai", ok(`{"choices":[{"message":{"content":[{"type":"thinking","thinking":[]}]},"finish_reason":"length"}]}`)},
		"inline":   {"openai", chat("<think>hm", "length")},
		"hidden":   {"openai", chat("", "length")},
		"an error": {"openai", refusal(400, "Could not finish the message because max_tokens or model output limit was reached.")},
		"a block":  {"anthropic", ok(`{"content":[{"type":"redacted_thinking","data":"x"}],"stop_reason":"max_tokens"}`)},
		"ollama":   {"ollama", ok(`{"message":{"content":"","thinking":"hm"},"done":true,"done_reason":"length"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(t, llm.Config{Provider: c.provider}, c.starved, success[c.provider], c.starved)
			assert.Equal(t, 2, mustCall(t, s).Calls)
			used, err := call(t, s)
			require.ErrorIs(t, err, llm.ErrTruncated)
			assert.Equal(t, 1, used.Calls)
			assert.Contains(t, s.sent()[2].body, ":16584")
		})
	}
}

func TestModelsKnownToThinkHaveRoomAtOnce(t *testing.T) {
	for model, thinks := range map[string]bool{
		"o4-mini": true, "gpt-5-mini": true, "openai/gpt-oss-120b": true, "google/gemini-2.5-flash": true,
		"claude-sonnet-5": true, "anthropic/claude-opus-5.5": true, "us.anthropic.claude-haiku-5-5": true,
		"gpt-4.1": false, "claude-haiku-4-5": false, "claude-3-5-sonnet-20241022": false,
	} {
		mustCall(t, inMemory(t, llm.Config{Model: model, URL: "http://model.invalid"}, func(r *http.Request) turn {
			assert.Equal(t, thinks, strings.Contains(see(t, r).body, ":16584"), model)
			return success["openai"]
		}))
	}
}

func TestRoomForThinkingYieldsToASmallLimit(t *testing.T) {
	for _, tooLarge := range []turn{
		refusal(400, "This model's maximum context length is 8192 tokens. You requested 16624 (40 in the messages, 16584 in the completion)."),
		refusal(413, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 16624"),
		refusal(429, "Request too large for m on tokens per min (TPM): Limit 10000, Requested 16624"),
	} {
		s := play(t, llm.Config{Provider: "gemini"}, tooLarge, success["gemini"])
		mustCall(t, s)
		assert.NotContains(t, s.sent()[1].body, "max_tokens")
	}
}

func TestAChoiceIsSpelledAsInTheSchema(t *testing.T) {
	req := request()
	req.Schema = []byte(`{"type":"object","properties":{"list":{"type":"array","items":{"type":"string","enum":["answered","not_found"]}}}}`)
	var got struct{ List []string }
	_, err := play(t, llm.Config{}, chat(`{"list":["Answered","NOT_FOUND","Other"]}`, "stop")).Call(t.Context(), req, &got)
	require.NoError(t, err)
	assert.Equal(t, []string{"answered", "not_found", "Other"}, got.List)
}

func TestAnthropicBlocksAreJoinedAndCountedOnce(t *testing.T) {
	s := play(t, llm.Config{Provider: "anthropic"}, ok(`{"content":[{"type":"thinking","thinking":`+quote(draft)+`},{"type":"new_kind"},`+
		`{"type":"text","text":`+quote(good[:9])+`},{"type":"text","text":`+quote(good[9:])+`}],`+
		`"stop_reason":"end_turn","usage":{"input_tokens":7,"output_tokens":3}}`))
	assert.Equal(t, llm.Usage{Calls: 1, InputTokens: 7, OutputTokens: 3}, mustCall(t, s))
}

func TestMissingUsageIsEstimated(t *testing.T) {
	used := mustCall(t, play(t, llm.Config{}, ok(`{"created":1.5,"choices":[{"message":{"content":`+quote(good)+`}}]}`)))
	assert.InDelta(t, 12, used.InputTokens, 3)
	assert.InDelta(t, 21, used.OutputTokens, 5)
}

func TestOllamaIsNotSentAPromptThatItWouldCut(t *testing.T) {
	s := play(t, llm.Config{Provider: "ollama", ContextTokens: 20}, success["ollama"])
	used, err := call(t, s)
	require.ErrorIs(t, err, llm.ErrTooLong)
	assert.Zero(t, used)
	assert.Empty(t, s.sent())
}
