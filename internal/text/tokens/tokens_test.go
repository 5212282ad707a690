package tokens_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/internal/text/tokens/bpe"
)

var samples = map[string]string{
	"chat": "Hey! I finally repainted the kitchen last weekend, and it's much brighter now. How did your interview go?\n" +
		"Pretty well, thanks. They asked about my experience with logistics, and I'll hear back on 14 March.",
	"code": "func (s *Store) lookupUser(ctx context.Context, id int64) (*User, error) {\n\trow := s.db.QueryRow(ctx, query, id)\n" +
		"\tif err := row.Scan(&u.Name); err != nil {\n\t\treturn nil, fmt.Errorf(\"user %d: %w\", id, err)\n\t}\n\treturn &u, nil\n}\n",
	"json":     `{"facts":[{"text":"Ada keeps bees","when":"2024-03-09T10:00:00Z","sources":[1,2],"id":"9f86d081884c7d659a2feaa0"}]}`,
	"chinese":  "我的猫叫团子，它每天早上六点就把我叫醒。上个星期我们搬到了杭州，新家离公司很近，走路只要十分钟。",
	"japanese": "昨日は友達と京都へ行って、古いお寺を見ました。来月から新しい仕事が始まるので、少し緊張しています。",
	"korean":   "지난주에 동생과 함께 부산에 다녀왔어요. 다음 달부터 새로운 회사에서 일하게 되어서 조금 긴장돼요.",
	"german":   "Wir sind im Frühjahr nach Köln gezogen, weil meine Schwester dort eine größere Wohnung gefunden hat.",
	"russian":  "Прошлым летом мы переехали в другой город, и теперь я каждое утро хожу на работу пешком через парк.",
}

func TestEstimateErrsALittleHigh(t *testing.T) {
	for name, text := range samples {
		ratio := float64(tokens.Estimate(text)) / float64(bpe.Count(text))
		t.Logf("%s: %.2f", name, ratio)
		assert.GreaterOrEqual(t, ratio, 1.0, name)
		assert.LessOrEqual(t, ratio, 1.45, name)
	}
}

func TestEstimateGrowsWithAnyText(t *testing.T) {
	assert.Zero(t, tokens.Estimate(""))
	for _, unit := range []string{" ", "\n", "a", "7", "-", "\x00", "\xff", "🐝"} {
		assert.Positive(t, tokens.Estimate(unit), "%q", unit)
		long := strings.Repeat(unit, 1000)
		assert.GreaterOrEqual(t, tokens.Estimate(long), bpe.Count(long), "%q", unit)
	}
}

func TestEstimateDoesNotAllocate(t *testing.T) {
	text := samples["chat"] + samples["chinese"]
	assert.Zero(t, testing.AllocsPerRun(10, func() { tokens.Estimate(text) }))
}

func BenchmarkEstimate(b *testing.B) {
	text := strings.Repeat(samples["chat"], 20)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		tokens.Estimate(text)
	}
}
