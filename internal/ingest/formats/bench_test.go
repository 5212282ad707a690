package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkRead(b *testing.B) {
	const messages = 10_000
	text := strings.Repeat("a chat-sized line ", 10)
	for _, c := range []struct{ name, head, record string }{
		{"native", "", `{"conversation":"c","time":"2025-03-10T09:00:00Z","content":"%d %s"}`},
		{"chatgpt", "", `{"id":"%d","current_node":"a","mapping":{"a":{"message":{"author":{"role":"user"},"content":{"parts":["%s"]}}}}}`},
		{"csv", "time,speaker,text\n", `2025-03-10 09:00,Ada,"%d %s"`},
		{"transcript", "", `[2025-03-10 09:00] Ada: %d %s?`},
	} {
		var content strings.Builder
		content.WriteString(c.head)
		for i := range messages {
			fmt.Fprintf(&content, c.record+"\n", i, text)
		}
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(content.Len()))
			for b.Loop() {
				require.Len(b, clean(b, "f", content.String()).texts(), messages)
			}
			b.ReportMetric(float64(b.N*messages)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
