package formats_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

// FuzzRead checks what the store relies on, for every format: as detected, and as named.
func FuzzRead(f *testing.F) {
	names := append([]string{""}, formats.Names()...)
	for name, want := range fixtures {
		f.Add(fixture(f, name), uint8(0))
		f.Add(fixture(f, name), uint8(slices.Index(names, want.format)))
	}
	for _, seed := range []string{gzipped(lineA), zipped(f, map[string]string{"a.txt": "Al: a?\n"}), "\xff\xfeA\x00:\x00 \x00?\x00", "role\ttext\nuser\t\"a\n"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, content string, format uint8) {
		r := readWith(t, "f", content, formats.Options{Format: names[int(format)%len(names)], MaxExpandedBytes: 1 << 20})
		for _, b := range r.batches {
			require.NotEmpty(t, b.Conversation)
			for _, m := range b.Messages {
				require.NotEmpty(t, m.ID)
				require.NotEmpty(t, strings.TrimSpace(m.Text))
				require.Contains(t, []string{"user", "assistant", "system", "tool"}, m.Role)
				require.True(t, utf8.ValidString(strings.Join([]string{m.Text, m.Speaker, m.ID, b.Conversation, b.Space}, " ")))
				require.Positive(t, m.Line)
			}
		}
		for _, err := range r.errs {
			require.ErrorAs(t, err, new(*formats.RecordError))
		}
	})
}

func FuzzValues(f *testing.F) {
	f.Add(lineA + "{\"a\":[\n[{},\n  {\"b\":\"\\\"\",}]")
	f.Fuzz(func(t *testing.T, content string) {
		for v, err := range formats.StreamValues(t.Context(), "f", strings.NewReader(content), formats.Options{MaxExpandedBytes: 1 << 20}) {
			require.True(t, err != nil || json.Valid(v.Raw))
		}
	})
}

func FuzzParseMessage(f *testing.F) {
	f.Add(`{"type":"ai","content":"a\ud83d\ude00\u0041","timestamp":1741597200}`)
	f.Add(`[{"role":"user","content":[{"type":"tool_result","content":"r"}],"tool_calls":[{"function":{"name":"n"}}]}]`)
	f.Fuzz(func(t *testing.T, raw string) {
		_, messages, _ := formats.ParseMessage([]byte(raw))
		for _, m := range messages {
			require.True(t, utf8.ValidString(m.Text))
			require.NotEmpty(t, strings.TrimSpace(m.Text))
		}
		turns, _ := formats.Turns(json.RawMessage(raw))
		for _, turn := range turns {
			require.NotEmpty(t, turn.Role)
		}
	})
}

func FuzzParseTime(f *testing.F) {
	for _, s := range []string{"1742580000.5", "6:00 pm on 21 March, 2025", "21/03/25 18:00:00 +0530", "20250321T180000Z"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, err := formats.ParseTime(s, formats.Options{DateOrder: "dmy"})
		if err != nil {
			return
		}
		written, err := got.MarshalText()
		require.NoError(t, err)
		again, err := formats.ParseTime(string(written), formats.Options{})
		require.NoError(t, err)
		require.True(t, got.Equal(again))
	})
}
