// Package unigram turns text into the token ids of a SentencePiece Unigram
// model, such as XLM-RoBERTa's, which multilingual encoders share.
//
// It follows Hugging Face's tokenizer, except that a control token spelled out
// in the text, such as "</s>", is plain text.
package unigram

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

const (
	wordStart = "▁"
	// unknownPenalty is how much less likely an unknown character is than the rarest piece.
	unknownPenalty = 10
	// maxTokenBytes bounds how much text is read for each token that is wanted.
	maxTokenBytes = 64
)

// Tokenizer holds a vocabulary. It is safe for concurrent use.
type Tokenizer struct {
	pieces     map[string]piece
	unknown    piece
	start, end int32
	longest    int // of the pieces, in bytes
	size       int
}

type piece struct {
	id    int32
	score float32 // the logarithm of its probability
}

// New reads the contents of a tokenizer.json.
func New(file string) (*Tokenizer, error) {
	t := &Tokenizer{pieces: make(map[string]piece, len(file)/36)}
	for _, entry := range gjson.Get(file, "model.vocab").ForEach {
		text, score := entry.Get("0").Str, float32(entry.Get("1").Num)
		t.pieces[text] = piece{int32(t.size), score}
		t.longest, t.size = max(t.longest, len(text)), t.size+1
		t.unknown.score = min(t.unknown.score, score-unknownPenalty)
	}
	for text, id := range map[string]*int32{"<s>": &t.start, "</s>": &t.end, "<unk>": &t.unknown.id} {
		p, ok := t.pieces[text]
		if !ok {
			return nil, errors.New("it is no Unigram tokenizer with the tokens <s>, </s> and <unk>")
		}
		*id = p.id
	}
	for _, control := range []string{"<s>", "</s>", "<unk>", "<pad>", "<mask>"} {
		delete(t.pieces, control)
	}
	return t, nil
}

// Size returns the number of ids.
func (t *Tokenizer) Size() int { return t.size }

// Marks returns the ids that open and close an input.
func (t *Tokenizer) Marks() (start, end int32) { return t.start, t.end }

// Encode returns the first limit ids of text, without the marks.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	var ids []int32
	for word := range strings.FieldsSeq(normalise(text[:min(len(text), limit*maxTokenBytes)])) {
		if ids = append(ids, t.segment(wordStart+word)...); len(ids) >= limit {
			return ids[:limit]
		}
	}
	return ids
}

// normalise is SentencePiece's usual rule: NFKC, except for the full-width tilde.
func normalise(text string) string {
	parts := strings.Split(strings.Map(clean, text), "～")
	for i, part := range parts {
		parts[i] = norm.NFKC.String(part)
	}
	return strings.Join(parts, "～")
}

// clean drops control characters, and lets invisible ones part words.
func clean(r rune) rune {
	switch {
	case strings.ContainsRune("\t\n\f\r\u200b\u200c\u200d\u200e\u200f\ufeff\ufffd"+wordStart, r):
		return ' '
	case r > 0 && r < ' ', r == unicode.MaxASCII, r == 0x8f, r == 0x9f:
		return -1
	}
	return r
}

// segment returns the likeliest way to spell a word in pieces, by the Viterbi
// algorithm. A run of unknown characters is one token.
func (t *Tokenizer) segment(word string) []int32 {
	type path struct {
		score float64
		from  int   // where its last piece starts
		id    int32 // of that piece
	}
	best := slices.Repeat([]path{{score: math.Inf(-1)}}, len(word)+1) // by where they end
	best[0].score = 0
	for from := range word {
		_, first := utf8.DecodeRuneInString(word[from:])
		for to := from + first; to <= min(len(word), from+max(first, t.longest)); to++ {
			p, known := t.pieces[word[from:to]]
			if !known && to == from+first {
				p, known = t.unknown, true
			}
			if score := best[from].score + float64(p.score); known && score > best[to].score {
				best[to] = path{score, from, p.id}
			}
		}
	}
	var ids []int32
	for at := len(word); at > 0; at = best[at].from {
		if id := best[at].id; id != t.unknown.id || len(ids) == 0 || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids)
	return ids
}
