// Package wordpiece turns text into the token ids of an uncased BERT model.
//
// It follows Hugging Face's BertTokenizer, except that a control token spelled
// out in the text, such as "[SEP]", is plain text.
package wordpiece

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordRunes is the length past which a word is unknown.
const maxWordRunes = 100

// Tokenizer holds a vocabulary. It is safe for concurrent use.
type Tokenizer struct {
	start, end, unknown int32
	size                int
	initial             map[string]int32 // pieces that start a word
	later               map[string]int32 // pieces that continue one, without their "##"
}

// New reads the contents of a vocab.txt: a piece on each line, in order of id.
func New(vocabulary string) (*Tokenizer, error) {
	t := &Tokenizer{initial: make(map[string]int32, strings.Count(vocabulary, "\n")), later: map[string]int32{}}
	for line := range strings.Lines(vocabulary) {
		piece := strings.TrimRight(line, "\r\n")
		if rest, ok := strings.CutPrefix(piece, "##"); ok {
			t.later[rest] = int32(t.size)
		} else {
			t.initial[piece] = int32(t.size)
		}
		t.size++
	}
	for piece, id := range map[string]*int32{"[CLS]": &t.start, "[SEP]": &t.end, "[UNK]": &t.unknown} {
		var ok bool
		if *id, ok = t.initial[piece]; !ok {
			return nil, fmt.Errorf("the vocabulary lacks %s", piece)
		}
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
	for word := range words(text) {
		if ids = t.appendWord(ids, word); len(ids) >= limit {
			return ids[:limit]
		}
	}
	return ids
}

// appendWord takes the longest known piece again and again. A word that cannot
// be spelled to its end is unknown as a whole.
func (t *Tokenizer) appendWord(ids []int32, word []byte) []int32 {
	if utf8.RuneCount(word) > maxWordRunes {
		return append(ids, t.unknown)
	}
	before := len(ids)
	for pieces := t.initial; len(word) > 0; pieces = t.later {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := pieces[string(word[:end])]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], t.unknown)
		}
		word = word[end:]
	}
	return ids
}

// words splits normalised text at spaces, and around each punctuation mark and
// ideograph. A word is good until the next is yielded.
func words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var word []byte
		flush := func() bool {
			more := len(word) == 0 || yield(word)
			word = word[:0]
			return more
		}
		for r := range normalised(text) {
			space, alone := unicode.IsSpace(r), standsAlone(r)
			if (space || alone) && !flush() {
				return
			}
			if !space {
				word = utf8.AppendRune(word, r)
			}
			if alone && !flush() {
				return
			}
		}
		flush()
	}
}

// normalised yields text in lower case, without accents or control characters.
func normalised(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		for _, r := range text {
			if dropped(r) {
				continue
			}
			if r < utf8.RuneSelf {
				if !yield(unicode.ToLower(r)) {
					return
				}
				continue
			}
			for _, part := range norm.NFD.String(string(r)) {
				if !unicode.Is(unicode.Mn, part) && !yield(unicode.ToLower(part)) {
					return
				}
			}
		}
	}
}

func dropped(r rune) bool {
	if r == '\t' || r == '\n' || r == '\r' || ' ' <= r && r <= '~' {
		return false
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.In(r, unicode.P, ideographs)
}

// ideographs are the CJK blocks that BERT was trained to read a character at a time.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1}, {Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1}, {Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
