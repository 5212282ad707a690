package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// replying returns a model that gives these replies in turn, repeating the last.
func replying(replies ...string) *llmtest.Model {
	n := -1
	return llmtest.Func(func(context.Context, llm.Request) (string, error) {
		n++
		return replies[min(n, len(replies)-1)], nil
	})
}

const draft = `{"why":"a draft that is much longer than the real answer which follows it","facts":[]}`

var wrapped = map[string]string{
	"bare":                 good,
	"fenced":               "```json\n" + good + "\n```",
	"after prose":          "Here's what I found {as asked}: " + good + " Hope it's useful :}",
	"after thinking":       "<think>Maybe " + draft + "?</think>\n" + good,
	"after an open draft":  `<think>{"why": "hm</think>` + good,
	"template opened it":   "Maybe " + draft + "</think>" + good,
	"both of those":        `Maybe {"why": [</think>` + good,
	"fence beats example":  "Not " + draft + " but\n```json\n" + good + "\n```",
	"example afterwards":   good + ` With nothing I would say {"facts":[]}.`,
	"beside another":       good + `{"confidence":"this other object is longer than the answer is, by some way"}`,
	"trailing comma":       `{"why":"said so","facts":[{"text":"Ada keeps bees","source":1},],}`,
	"single quotes":        `{'why':'said so','facts':[{'text':'Ada keeps bees','source':1}]}`,
	"handle as a string":   `{"why":"said so","facts":[{"text":"Ada keeps bees","source":" 1"}]}`,
	"handle as a fraction": `{"why":"said so","facts":[{"text":"Ada keeps bees","source":1.0}]}`,
	"nulls and extras":     `{"why":"said so","WHY":"no","facts":[null,{"text":"Ada keeps bees","source":1,"maximum":null,"x":[]}]}`,
	"byte order mark":      "\uFEFF" + good,
}

var unusable = map[string]string{
	"empty":            " \n",
	"empty object":     `{}`,
	"null":             `null`,
	"only nulls":       `{"why":null,"facts":null}`,
	"the schema":       schema,
	"schema per field": `{"why":{"type":"string"},"facts":{"type":"array"}}`,
	"a list":           `[` + good + `,` + good + `]`,
	"prose":            "Ada keeps bees.",
	"other properties": `{"bees":true}`,
	"wrong type":       `{"why":"bees","facts":"none"}`,
	"wrong inner type": `{"facts":[{"source":"bees"}]}`,
	"half a handle":    `{"facts":[{"source":1.5}]}`,
	"huge handle":      `{"facts":[{"source":1e40}]}`,
	"cut off":          `{"why":"bees","facts":[{"text":"Ada kee`,
	"cut, whole inner": `{"notes":` + good + `,"more":[`,
	"cut, and example": `Not {"facts":[]} but {"facts":[{"text":"bees`,
	"cut, with a slip": `{'why':'bees','facts':[{'text':'a'},{'text':'b`,
	"only a draft":     "<think>" + good,
}

func TestTheRealObjectIsFound(t *testing.T) {
	for name, text := range wrapped {
		t.Run(name, func(t *testing.T) { assert.Equal(t, 1, mustCall(t, replying(text)).Calls) })
	}
}

func TestUnusableRepliesGetOneRepair(t *testing.T) {
	for name, text := range unusable {
		t.Run(name, func(t *testing.T) {
			used, err := call(t, replying(text))
			require.ErrorIs(t, err, llm.ErrInvalid)
			assert.NotContains(t, err.Error(), "bees")
			assert.Equal(t, 2, used.Calls)

			m := replying(text, good)
			mustCall(t, m)
			assert.Equal(t, request().System, m.Requests()[1].System)
			assert.Contains(t, m.Requests()[1].User, "was rejected")
		})
	}
}

func TestLenientValues(t *testing.T) {
	for text, want := range map[string]notes{
		`{"facts":[]}`:                   {Facts: []fact{}},
		`{"why":12345678901234567890}`:   {Why: "12345678901234567890"},
		`{"facts":[{"maximum":"true"}]}`: {Facts: []fact{{Maximum: true}}},
	} {
		got := notes{Why: "left over"}
		_, err := replying(text).Call(t.Context(), request(), &got)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestNullableAndAlternativeTypes(t *testing.T) {
	req := llm.Request{Schema: json.RawMessage(
		`{"properties":{"answer":{"type":["string","null"]},"n":{"anyOf":[{"type":"null"},{"type":"number"}]}}}`)}
	for text, want := range map[string]map[string]any{`{"answer":null}`: {}, `{"n":"0.5"}`: {"n": 0.5}} {
		var got map[string]any
		_, err := replying(text).Call(t.Context(), req, &got)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := replying(`{"n":"NaN"}`).Call(t.Context(), req, new(map[string]any))
	assert.ErrorIs(t, err, llm.ErrInvalid)
}

func TestCheckIsShownToTheModelOnly(t *testing.T) {
	var got notes
	req := request()
	req.Check = func() error {
		if got.Why != "" {
			return errors.New("do not say " + got.Why)
		}
		return nil
	}
	m := replying(good, `{"facts":[]}`)
	_, err := m.Call(t.Context(), req, &got)
	require.NoError(t, err)
	assert.Contains(t, m.Requests()[1].User, "do not say said so")

	_, err = replying(good).Call(t.Context(), req, &got)
	require.ErrorIs(t, err, llm.ErrInvalid)
	assert.NotContains(t, err.Error(), "said so")
	assert.Zero(t, got)
}

func TestABadRequestCostsNoCall(t *testing.T) {
	m := replying(good)
	_, err := m.Call(t.Context(), request(), notes{})
	assert.ErrorContains(t, err, "pointer")
	_, err = m.Call(t.Context(), llm.Request{}, new(notes))
	assert.ErrorContains(t, err, "schema")
	assert.Empty(t, m.Requests())
}

// FuzzExtract holds that any reply is either decoded or refused, that any text
// survives as a value, and that no cut-off reply is accepted.
func FuzzExtract(f *testing.F) {
	for _, seeds := range []map[string]string{wrapped, unusable} {
		for _, text := range seeds {
			f.Add(text)
		}
	}
	f.Add("```json\n{\"a\": \"</think> <think> \\\" }\"}\n```")
	f.Add(strings.Repeat(`{"a":[`, 50) + strings.Repeat("]}", 49) + ",}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := call(t, replying(text)); err != nil {
			require.ErrorIs(t, err, llm.ErrInvalid)
		}
		if !utf8.ValidString(text) {
			return
		}
		escaped := `{"why":` + quote(text) + `}`
		var plain strings.Builder // as a model writes it, with < and > left alone
		enc := json.NewEncoder(&plain)
		enc.SetEscapeHTML(false)
		require.NoError(t, enc.Encode(map[string]string{"why": text}))

		var got notes
		_, err := replying("<think>"+draft+"</think>Sure:\n```json\n"+plain.String()+"```").Call(t.Context(), request(), &got)
		require.NoError(t, err)
		require.Equal(t, text, got.Why)

		_, err = call(t, replying(escaped[:len(escaped)-2]))
		require.ErrorIs(t, err, llm.ErrInvalid)
	})
}
